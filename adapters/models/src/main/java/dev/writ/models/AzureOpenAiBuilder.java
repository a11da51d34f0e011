package dev.writ.models;

import dev.writ.json.JsonObject;
import dev.writ.model.Model;
import dev.writ.policy.Secret;
import java.util.List;

/**
 * The settings of a deployment of Azure OpenAI. A seed and texts to stop at need {@link Api#CHAT}.
 *
 * <p>It requires a {@code baseUrl}, such as {@code https://RESOURCE.openai.azure.com}.
 */
public final class AzureOpenAiBuilder extends ModelBuilder<AzureOpenAiBuilder> {
  AzureOpenAiBuilder(JsonObject settings) {
    super(settings);
  }

  @Override
  AzureOpenAiBuilder with(String name, Object value) {
    return new AzureOpenAiBuilder(settings.with(name, value));
  }

  @Override
  public Model build(String name) {
    return Models.azureOpenAi(name, settings);
  }

  /** Which of OpenAI's APIs is spoken. */
  public enum Api {
    RESPONSES,
    CHAT
  }

  /** By default it is the Responses API. */
  public AzureOpenAiBuilder api(Api value) {
    return with("api", word(value));
  }

  /** Selects a dated API in place of v1. */
  public AzureOpenAiBuilder apiVersion(String value) {
    return with("apiVersion", value);
  }

  /** A bearer token, in place of the key. */
  public AzureOpenAiBuilder token(Secret reference) {
    return with("token", reference);
  }

  /** Whether one reply may hold several calls. */
  public AzureOpenAiBuilder parallelToolCalls(boolean on) {
    return with("parallelToolCalls", on);
  }

  /** How much the model writes. */
  public AzureOpenAiBuilder verbosity(Verbosity value) {
    return with("verbosity", word(value));
  }

  /** Has a summary of the reasoning recorded. Only the Responses API takes it. */
  public AzureOpenAiBuilder reasoningSummary(ReasoningSummary value) {
    return with("reasoningSummary", word(value));
  }

  /** Asks the provider to sample repeatably. */
  public AzureOpenAiBuilder seed(long value) {
    return with("seed", value);
  }

  /** Texts at which the reply ends. */
  public AzureOpenAiBuilder stop(String... texts) {
    return with("stop", List.of(texts));
  }

  /** The name under which Chat Completions is sent the output limit. */
  public AzureOpenAiBuilder maxTokensField(MaxTokensField value) {
    return with("maxTokensField", word(value));
  }
}
