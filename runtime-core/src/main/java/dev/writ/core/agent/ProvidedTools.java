package dev.writ.core.agent;

import dev.writ.core.document.Field;
import dev.writ.core.json.JsonValues;
import dev.writ.core.json.Schema;
import dev.writ.core.tool.Catalog;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.Component;
import dev.writ.tool.ToolProvider;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has a {@link ToolProvider} make the tools of one entry in its section. */
final class ProvidedTools {
  private record Declared(String name, JsonObject settings, Set<String> members)
      implements ToolProvider.Declaration {}

  private ProvidedTools() {}

  /** Empty if the entry has a problem, which is reported. */
  static Optional<Component> read(
      ToolProvider provider, String name, Field entry, Set<String> mentions) {
    String prefix = provider.section() + ":" + name;
    Set<String> members =
        mentions.stream()
            .filter(text -> text.startsWith(prefix + "/") && Catalog.isName(text))
            .map(text -> text.substring(prefix.length() + 1))
            .collect(Collectors.toCollection(TreeSet::new));
    if (!fits(entry, entry.value(), provider.settingsSchema(), List.of(), provider.section())) {
      return Optional.empty();
    }
    Declared declared =
        new Declared(name, entry.value().asObject(), Collections.unmodifiableSet(members));
    return entry.attempt(() -> provider.configure(declared));
  }

  /** Whether an entry has only Writ's own keys and settings that fit a provider's schema. */
  static boolean fits(
      Field entry, JsonValue settings, JsonObject schema, List<String> ownKeys, String provider) {
    Set<String> known = JsonValues.section(schema, "properties").members().keySet();
    List<String> keys = Stream.concat(ownKeys.stream(), known.stream()).toList();
    String prefix = "Not a valid setting of " + provider + ": ";
    return entry.passes(() -> entry.allow(keys))
        && entry.passes(() -> entry.report(prefix, Schema.trusted(schema).check(settings)));
  }
}
