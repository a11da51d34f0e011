package dev.writ.core.expr;

import dev.writ.json.JsonValue;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A path that an expression mentions, as far as it is known without evaluating anything.
 *
 * @param root the variable or, for a path that starts with {@code steps}, the step's id
 * @param keys the names and indexes after the root, up to the first that is computed
 */
public record Reference(Source source, String root, List<JsonValue> keys) {
  /** Where a path starts: at a variable, or at one of the things that are known of a step. */
  public enum Source {
    VARIABLE,
    OUTPUT,
    STATUS,
    ERROR
  }

  public boolean isStep() {
    return source != Source.VARIABLE;
  }

  static Set<String> steps(List<Reference> references) {
    return roots(references, true);
  }

  static Set<String> variables(List<Reference> references) {
    return roots(references, false);
  }

  private static Set<String> roots(Collection<Reference> paths, boolean ofSteps) {
    Set<String> roots = new LinkedHashSet<>();
    for (Reference path : paths) {
      if (path.isStep() == ofSteps) {
        roots.add(path.root());
      }
    }
    return Collections.unmodifiableSet(roots);
  }
}
