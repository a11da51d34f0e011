package dev.writ.models;

import dev.writ.json.JsonObject;
import dev.writ.model.Model;
import java.util.List;

/**
 * The settings of a model behind Chat Completions.
 *
 * <p>What compatible servers send is accepted: calls with no id or index, arguments as an object,
 * {@code usage.cost}, and reasoning in {@code reasoning}, {@code reasoning_content} or a leading
 * {@code <think>} block. Such a block is left out of the answer, but does show in progress. Tokens
 * that a server counts only in {@code total_tokens} are charged as output.
 */
public final class OpenAiChatBuilder extends ModelBuilder<OpenAiChatBuilder> {
  OpenAiChatBuilder(JsonObject settings) {
    super(settings);
  }

  @Override
  OpenAiChatBuilder with(String name, Object value) {
    return new OpenAiChatBuilder(settings.with(name, value));
  }

  @Override
  public Model build(String name) {
    return Models.openAiChat(name, settings);
  }

  /** The id of the OpenAI organisation. */
  public OpenAiChatBuilder organization(String value) {
    return with("organization", value);
  }

  /** The id of the OpenAI project. */
  public OpenAiChatBuilder project(String value) {
    return with("project", value);
  }

  /** Whether one reply may hold several calls. */
  public OpenAiChatBuilder parallelToolCalls(boolean on) {
    return with("parallelToolCalls", on);
  }

  /** How much the model writes. */
  public OpenAiChatBuilder verbosity(Verbosity value) {
    return with("verbosity", word(value));
  }

  /** Asks the provider to sample repeatably. */
  public OpenAiChatBuilder seed(long value) {
    return with("seed", value);
  }

  /** Texts at which the reply ends. */
  public OpenAiChatBuilder stop(String... texts) {
    return with("stop", List.of(texts));
  }

  /** The name under which Chat Completions is sent the output limit. */
  public OpenAiChatBuilder maxTokensField(MaxTokensField value) {
    return with("maxTokensField", word(value));
  }
}
