package dev.writ.core.guard;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.core.document.TextForm;
import dev.writ.core.policy.PastedText;
import dev.writ.core.policy.Ruling;
import dev.writ.core.shell.Match;
import dev.writ.core.shell.Target;
import dev.writ.core.shell.Wildcard;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The paths of a contract's {@code scope}. Each covers what it matches and everything below that.
 */
record WriteScope(List<String> include, List<String> exclude) {
  private static final String ANY_DEPTH = "**";

  /** A path has no spaces, or else shows what it is by its start or its end. */
  static boolean isPath(String entry) {
    return entry.chars().noneMatch(Character::isWhitespace)
        || entry.startsWith("./")
        || entry.startsWith("/")
        || entry.endsWith("/" + ANY_DEPTH);
  }

  static void check(Field field, String entry) {
    boolean unsupported =
        entry.startsWith("~")
            || entry.startsWith("!")
            || entry.chars().anyMatch(c -> "?{}\\:".indexOf(c) >= 0)
            || List.of(entry.split("/", -1)).contains("..");
    boolean meantAsPath = isPath(entry) || isPath(PastedText.plain(entry));
    if (meantAsPath && PastedText.spoilsPath(entry)) {
      field.expected(
          "one path such as src/**, in ASCII's / and *, with no quotes, spaces or punctuation around it");
    } else if (isPath(entry) && unsupported) {
      field.expected(
          "a path such as src/**, with / between names, no '..' and no wildcard but * and **");
    }
  }

  Ruling judge(Target target, @Nullable String workspace, TextForm form) {
    if (include.isEmpty() && exclude.isEmpty()) {
      return Ruling.ALLOWED;
    }
    String folder = workspace == null ? null : form.of(workspace);
    NormalPath place =
        target.path() == null ? null : NormalPath.of(form.of(target.path()), folder).orElse(null);
    if (place == null) {
      return Ruling.ask("the contract's scope (it cannot be told which path is written)", null);
    }
    Match included =
        include.isEmpty() ? Match.YES : match(include, place, target.tree(), folder, form);
    Match excluded = match(exclude, place, target.tree(), folder, form);
    String path = Names.brief(String.valueOf(target.path()));
    if (excluded == Match.YES) {
      return Ruling.deny("the contract's scope (it excludes '" + path + "')");
    } else if (included == Match.NO) {
      return Ruling.deny("the contract's scope ('" + path + "' is outside " + include + ")");
    }
    return included == Match.YES && excluded == Match.NO
        ? Ruling.ALLOWED
        : Ruling.ask(
            "the contract's scope (a change to '" + path + "' may reach outside it)", null);
  }

  private static Match match(
      List<String> patterns,
      NormalPath place,
      boolean tree,
      @Nullable String workspace,
      TextForm form) {
    Match best = Match.NO;
    for (String pattern : patterns) {
      boolean absolute = pattern.startsWith("/");
      NormalPath base =
          absolute ? new NormalPath(true, List.of()) : NormalPath.of("", workspace).orElseThrow();
      if (base.absolute() != place.absolute()) {
        best = best.or(Match.MAYBE);
      } else if (base.contains(place)) {
        List<String> below = place.names().subList(base.names().size(), place.names().size());
        best = best.or(match(names(form.of(pattern)), below, tree));
      } else if (tree && place.contains(base)) {
        best = best.or(Match.MAYBE);
      }
    }
    return best;
  }

  private static List<String> names(String pattern) {
    return !pattern.contains("/") && pattern.contains("*")
        ? List.of(ANY_DEPTH, pattern)
        : Arrays.stream(pattern.split("/", -1))
            .filter(name -> !name.isEmpty() && !name.equals("."))
            .toList();
  }

  /** Follows every way through the pattern at once. MAYBE if only something below could match. */
  private static Match match(List<String> pattern, List<String> path, boolean tree) {
    BitSet reached = new BitSet();
    reached.set(0);
    for (int depth = 0; ; depth++) {
      for (int i = 0; i < pattern.size(); i++) {
        if (reached.get(i) && pattern.get(i).equals(ANY_DEPTH)) {
          reached.set(i + 1);
        }
      }
      if (reached.get(pattern.size())) {
        return Match.YES;
      } else if (depth == path.size()) {
        return tree && !reached.isEmpty() ? Match.MAYBE : Match.NO;
      }
      BitSet next = new BitSet();
      for (int i = reached.nextSetBit(0); i >= 0; i = reached.nextSetBit(i + 1)) {
        if (Wildcard.matches(pattern.get(i), path.get(depth))) {
          next.set(pattern.get(i).equals(ANY_DEPTH) ? i : i + 1);
        }
      }
      reached = next;
    }
  }
}
