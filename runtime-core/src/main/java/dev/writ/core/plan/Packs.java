package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.flow.Flow;
import java.util.List;
import java.util.Map;
import java.util.Set;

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
        Field field = pack.key(key);
        if (Compiler.KEYS.contains(key) && !KEYS.contains(key)) {
          field.report(
              "A pack cannot set '%s'. It offers flows, agents and tools, and the manifest that uses it sets the rest."
                  .formatted(key));
        } else if (!KEYS.contains(key) && !providerKeys.contains(key)) {
          field.unknown("key", key, Compiler.concat(KEYS, providerKeys));
        }
      }
    }
    for (Field user : Compiler.concat(List.of(manifest), packs.values())) {
      Field section = user.section("packs");
      for (String name : section.members().keySet()) {
        if (!packs.containsKey(name)) {
          Field key = section.key(name);
          key.report(
              "This pack has not been resolved. Read the manifest with writ-packs, or from the command line.");
        }
      }
    }
    return packs;
  }
}
