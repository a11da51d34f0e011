package dev.writ.core.expr;

import dev.writ.json.JsonValue;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A path that an expression mentions, as far as it is known without evaluating anything.
 *
 * @param root the variable or, for {@code steps.ID.output}, the step's id
 * @param keys the names and indexes after the root, up to the first that is computed
 */
public record Reference(boolean isStep, String root, List<JsonValue> keys) {
  static Set<String> steps(List<Reference> references) {
    Set<String> ids = new LinkedHashSet<>();
    references.stream().filter(Reference::isStep).forEach(step -> ids.add(step.root()));
    return Collections.unmodifiableSet(ids);
  }
}
