package dev.writ.model;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.tool.Component;
import java.nio.file.Path;

/**
 * The host's price list, which a {@code money} budget needs. Register it like a tool.
 *
 * <pre>
 * version: "2030-01"
 * models:
 *   some-model: {input: 2.50, output: 10, cachedInput: 0.25, cacheWrite: 3}
 * </pre>
 *
 * <p>Prices are for a million tokens, and those for the cache default to {@code input}. An
 * embedding model is charged at its {@code input}. A cost that the provider reports is charged
 * instead, so use the provider's currency.
 *
 * <p>An embedding model reserves a token for each byte, and is charged that as an estimate if it
 * reports no usage. A price for {@code MODEL/DIMENSIONS} comes before one for {@code MODEL}. Give a
 * model that you run yourself the price 0. The lexical hash needs none.
 */
@ImplementedByWrit
public interface Prices extends Component {
  /**
   * Reads a YAML or JSON file.
   *
   * @throws WritException {@code invalid_input}, with every problem
   */
  static Prices read(Path file) {
    return Core.get(Core.Agents.class).readPrices(file);
  }

  /** Like {@link #read}, from text. */
  static Prices parse(String text) {
    return Core.get(Core.Agents.class).parsePrices(text);
  }

  /** The version, which is recorded with every charge that comes from this list. */
  String version();
}
