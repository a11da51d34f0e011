package dev.writ.core.policy;

import dev.writ.core.document.TextForm;
import dev.writ.core.expr.Scope;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import org.jspecify.annotations.Nullable;

/**
 * What a rule can read of a run besides the call.
 *
 * @param position how far the run had come, which bounds the successes that count
 */
public record RunFacts(JsonObject context, TextForm form, Successes successes, long position) {

  /** Of a run that has no context and has seen nothing. */
  public static RunFacts none(TextForm form) {
    return new RunFacts(JsonObject.EMPTY, form, new Successes(false), 0);
  }

  /** The variables of an expression about a call. Only a history rule has an earlier call. */
  Scope scope(JsonValue input, @Nullable JsonObject earlier) {
    return Scope.of(
        Json.object()
            .with(Rule.INPUT, input)
            .with(Rule.CONTEXT, context)
            .with(Rule.EARLIER, earlier),
        form);
  }

  /** The same run at an earlier position. */
  public RunFacts at(long earlier) {
    return new RunFacts(context, form, successes, earlier);
  }

  /** The same run with another context. */
  public RunFacts with(JsonObject other) {
    return new RunFacts(other, form, successes, position);
  }
}
