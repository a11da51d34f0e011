package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The packs that a manifest names. Finding and trusting them is an adapter's job, which hands each
 * to {@link Flow#including}.
 */
final class Packs {
  private static final List<String> KEYS =
      List.of("$schema", "writ", "name", "version", "description", "packs", "flows", "agents");

  private Packs() {}

  /** Each included pack's manifest, by the pack's name. */
  static Map<String, Field> read(FlowValue flow, Field manifest, Set<String> providerKeys) {
    Map<String, Field> packs =
        PlanValue.mapValues(flow.packs(), pack -> manifest.include(pack.flow().document()));
    for (Field pack : packs.values()) {
      Compiler.heading(pack);
      for (String key : pack.members().keySet()) {
        if (Compiler.KEYS.contains(key) && !KEYS.contains(key)) {
          pack.key(key)
              .report(
                  "A pack cannot set '"
                      + key
                      + "'. It offers flows, agents and tools, and the manifest that uses it sets the rest.");
        } else if (!KEYS.contains(key) && !providerKeys.contains(key)) {
          pack.key(key)
              .unknown("key", key, Stream.concat(KEYS.stream(), providerKeys.stream()).toList());
        }
      }
    }
    Stream.concat(Stream.of(manifest), packs.values().stream())
        .map(user -> user.get("packs", JsonObject.EMPTY))
        .forEach(
            section ->
                section.members().keySet().stream()
                    .filter(name -> !packs.containsKey(name))
                    .forEach(
                        name ->
                            section
                                .key(name)
                                .report(
                                    "This pack has not been resolved. Read the manifest with writ-packs, or from the command line.")));
    return packs;
  }
}
