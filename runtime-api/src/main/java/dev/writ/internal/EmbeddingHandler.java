package dev.writ.internal;

import dev.writ.json.JsonValue;
import dev.writ.tool.Tool;
import java.math.BigDecimal;

/** The code of an embedding tool. The core knows such a tool by it, and gives it its price. */
public interface EmbeddingHandler extends Tool.Handler<JsonValue, JsonValue> {
  /** The model's id, with any length of its vectors after a slash. */
  String version();

  /** The model's id alone. */
  default String model() {
    return version().replaceFirst("/[0-9]+$", "");
  }

  BigDecimal mostTokens(JsonValue input);

  /** The same code, which also charges this much money for each token. */
  EmbeddingHandler charging(BigDecimal perToken);
}
