package dev.writ.core.shell;

import static dev.writ.core.json.JsonValues.texts;

import dev.writ.core.journal.Behaviour;
import dev.writ.json.JsonObject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A host's additions to the table: tags by {@code command-prefix:TEXT} or {@code tool:GLOB}. */
public final class Extension {
  private static final String TOOL = "tool:";
  private static final String PREFIX = "command-prefix:";

  private final Map<Prefix, List<String>> commands = new LinkedHashMap<>();
  private final Map<String, List<String>> tools = new LinkedHashMap<>();
  private final Set<String> tags = new HashSet<>();

  /** From the normal form, which has been checked. */
  public Extension(JsonObject json) {
    for (String key : json.members().keySet()) {
      List<String> given = texts(json, key);
      tags.addAll(given);
      if (key.startsWith(TOOL)) {
        tools.put(key.substring(TOOL.length()), given);
      } else {
        commands.put(Prefix.parse(key.substring(PREFIX.length())).orElseThrow(), given);
      }
    }
  }

  /** Whether any entry gives the tag. */
  public boolean gives(String tag) {
    return tags.contains(tag);
  }

  /** Whether an entry gives the tag to a command. */
  public boolean givesCommands(String tag) {
    return commands.values().stream().anyMatch(given -> given.contains(tag));
  }

  boolean isEmpty() {
    return tags.isEmpty();
  }

  Act apply(String tool, Act act, boolean explains, Behaviour behaviour) {
    List<String> sure = new ArrayList<>();
    List<String> maybe = new ArrayList<>();
    tools.forEach(
        (glob, given) ->
            sure.addAll(act.ofTool && Wildcard.matches(glob, tool) ? given : List.of()));
    commands.forEach(
        (prefix, given) -> {
          Match match = prefix.match(act, behaviour);
          if (match != Match.NO) {
            (match == Match.YES ? sure : maybe).addAll(given);
          }
        });
    return sure.isEmpty() && maybe.isEmpty() ? act : act.with(sure, maybe, explains);
  }
}
