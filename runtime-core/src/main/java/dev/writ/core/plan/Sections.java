package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.json.JsonObject;
import java.util.Map;
import java.util.function.Consumer;

/** Reads the parts of a manifest that declare tools and steps of its own: its models and agents. */
@FunctionalInterface
public interface Sections {
  /** An agent's {@code maxTurns} where its entry has none. A plan's worst case counts on it. */
  int DEFAULT_TURNS = 16;

  /**
   * Checks those parts, and returns them in normal form as members of the manifest.
   *
   * @param signatures what can be used so far; whatever the manifest declares is added
   * @param schemas checks a JSON Schema
   */
  JsonObject read(Field manifest, Map<String, Signature> signatures, Consumer<Field> schemas);
}
