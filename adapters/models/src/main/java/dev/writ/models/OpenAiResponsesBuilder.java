package dev.writ.models;

import dev.writ.json.JsonObject;
import dev.writ.model.Model;

/**
 * The settings of a model behind OpenAI's Responses API.
 *
 * <p>Requests say {@code store: false}, and carry the encrypted reasoning. They ask for it only
 * where the model's id, a reasoning setting or an earlier reply shows that the model reasons, since
 * other models refuse that.
 */
public final class OpenAiResponsesBuilder extends ModelBuilder<OpenAiResponsesBuilder> {
  OpenAiResponsesBuilder(JsonObject settings) {
    super(settings);
  }

  @Override
  OpenAiResponsesBuilder with(String name, Object value) {
    return new OpenAiResponsesBuilder(settings.with(name, value));
  }

  @Override
  public Model build(String name) {
    return Models.openAiResponses(name, settings);
  }

  /** The id of the OpenAI organisation. */
  public OpenAiResponsesBuilder organization(String value) {
    return with("organization", value);
  }

  /** The id of the OpenAI project. */
  public OpenAiResponsesBuilder project(String value) {
    return with("project", value);
  }

  /** Whether one reply may hold several calls. */
  public OpenAiResponsesBuilder parallelToolCalls(boolean on) {
    return with("parallelToolCalls", on);
  }

  /** How much the model writes. */
  public OpenAiResponsesBuilder verbosity(Verbosity value) {
    return with("verbosity", word(value));
  }

  /** Has a summary of the reasoning recorded. Only the Responses API takes it. */
  public OpenAiResponsesBuilder reasoningSummary(ReasoningSummary value) {
    return with("reasoningSummary", word(value));
  }
}
