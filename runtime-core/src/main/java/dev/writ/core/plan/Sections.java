package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What the host knows about the parts of a manifest that declare tools, steps and rules of its own,
 * such as its models and agents.
 *
 * @param keys the top-level keys that the host's tool providers add
 * @param arbiters the names of those that a manifest can choose
 * @param hostSettings the settings of the models, expression rules and tools that the host made in
 *     Java, by the names of their signatures. A plan records them for replay, and nothing pins
 *     them.
 */
public record Sections(
    Set<String> keys, Set<String> arbiters, Map<String, JsonObject> hostSettings, Reader reader) {
  /** An agent's {@code maxTurns} where its entry has none. A plan's worst case counts on it. */
  public static final int DEFAULT_TURNS = 16;

  /** Checks those parts, and returns them in normal form as members of the manifest. */
  public interface Reader {
    /**
     * Reads one manifest.
     *
     * @param manifests the manifest, and then its packs
     * @param mentions every text in them that could name a tool
     * @param signatures what can be used so far; whatever the manifests declare is added
     * @param schemas checks a JSON Schema
     */
    JsonObject read(
        List<Field> manifests,
        Set<String> mentions,
        Map<String, Signature> signatures,
        Consumer<Field> schemas);
  }
}
