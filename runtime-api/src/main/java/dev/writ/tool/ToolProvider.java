package dev.writ.tool;

import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import java.util.Set;

/**
 * The SPI behind a manifest section that declares tools or steps, as {@code mcp} does. Register it
 * with {@link Component.Registry#provide}.
 */
public interface ToolProvider {
  /** The top-level key. Its value is a mapping from names to settings. */
  String section();

  /** Every setting of one entry, as the JSON Schema of an object. Writ refuses any other. */
  JsonObject settingsSchema();

  /**
   * The tools and steps of one entry, each named {@code SECTION:NAME} or {@code
   * SECTION:NAME/MEMBER}. This does no I/O, and is called again for each plan. Connections belong
   * to the provider, whose own component releases them.
   *
   * @param members those that the manifest mentions, for an entry whose members are not known in
   *     advance
   * @throws WritException if settings conflict, or one cannot be honoured
   */
  Component configure(String name, JsonObject settings, Set<String> members);
}
