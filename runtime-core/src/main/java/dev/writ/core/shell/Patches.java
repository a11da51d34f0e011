package dev.writ.core.shell;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files that a patch in the {@code apply_patch} format names. */
final class Patches {
  private static final Pattern FILE =
      Pattern.compile("(?m)^[ \\t]*+\\*\\*\\* (Add File|Update File|Delete File|Move to): (.+)$");

  private Patches() {}

  static void describe(Act act, Word patch, @Nullable String folder) {
    Matcher file = FILE.matcher(patch.text());
    while (!patch.isComputed() && act.targets.size() < ParseBudget.MAX_PATHS && file.find()) {
      act.targets.add(Target.of(folder, Word.of(file.group(2).strip()), false));
      if (file.group(1).startsWith("Delete")) {
        act.tags.add(Tags.DELETE);
      }
    }
    if (act.targets.isEmpty() || act.targets.size() == ParseBudget.MAX_PATHS) {
      act.targets.add(new Target(null, false));
      act.possible.add(Tags.DELETE);
    }
  }
}
