package dev.writ.tool;

import dev.writ.annotation.ImplementedByWrit;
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
   * @throws WritException if settings conflict, or one cannot be honoured
   */
  Component configure(Declaration declared);

  /** One entry of the section. */
  @ImplementedByWrit
  interface Declaration {
    /** Its key in the section. */
    String name();

    /** Its settings, which fit the {@linkplain ToolProvider#settingsSchema schema}. */
    JsonObject settings();

    /** The members that the manifest mentions, for an entry whose own are not known in advance. */
    Set<String> members();
  }
}
