package dev.writ.models;

import dev.writ.json.JsonObject;
import dev.writ.model.Model;
import java.util.List;

/** The settings of a model behind Google's generateContent API. */
public final class GeminiBuilder extends ModelBuilder<GeminiBuilder> {
  GeminiBuilder(JsonObject settings) {
    super(settings);
  }

  @Override
  GeminiBuilder with(String name, Object value) {
    return new GeminiBuilder(settings.with(name, value));
  }

  @Override
  public Model build(String name) {
    return Models.gemini(name, settings);
  }

  /** For older models, in place of the effort: tokens, or -1 to let the model choose. */
  public GeminiBuilder thinkingBudget(int value) {
    return with("thinkingBudget", value);
  }

  /** Whether summaries of the thinking are recorded. */
  public GeminiBuilder includeThoughts(boolean on) {
    return with("includeThoughts", on);
  }

  /** Samples from that many of the likeliest tokens. */
  public GeminiBuilder topK(int value) {
    return with("topK", value);
  }

  /** Asks the provider to sample repeatably. */
  public GeminiBuilder seed(int value) {
    return with("seed", value);
  }

  /** Texts at which the reply ends. */
  public GeminiBuilder stop(String... texts) {
    return with("stop", List.of(texts));
  }
}
