package dev.writ.duckdb;

import dev.writ.error.Failure;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.Trace;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * The views that {@link SqlAudit} offers. Their names and columns are API: only ever add to them.
 */
enum View {
  RUNS(
      "flow, status, mode, started TIMESTAMP, updated TIMESTAMP, plan_digest, source, derivation, certifiable BOOLEAN, error_code, error_message, context JSON, session, parent",
      (run, rows) ->
          rows.add(
              run.flow(),
              run.status(),
              run.mode(),
              run.events().get(0).time(),
              last(run.events()).time(),
              run.planDigest(),
              run.source(),
              run.derivation(),
              run.certifiable(),
              run.failure().map(Failure::code),
              run.failure().map(Failure::message),
              run.context(),
              run.session(),
              run.parent())),
  TURNS(
      "session, number INTEGER, message_id, status, error_code, error_message",
      (run, rows) ->
          numbered(
              run.turns(),
              (number, turn) ->
                  rows.add(
                      run.session(),
                      number,
                      turn.messageId(),
                      turn.status(),
                      turn.failure().map(Failure::code),
                      turn.failure().map(Failure::message)))),
  EVENTS(
      "sequence BIGINT, time TIMESTAMP, type, step, actor, reason",
      (run, rows) ->
          run.events()
              .forEach(
                  event ->
                      rows.add(
                          event.sequence(),
                          event.time(),
                          event.type(),
                          event.step(),
                          text(event, "actor"),
                          text(event, "reason")))),
  STEPS(
      "step, status, attempts INTEGER, reused BOOLEAN, simulated BOOLEAN, error_code, error_message",
      (run, rows) ->
          run.steps()
              .forEach(
                  step ->
                      rows.add(
                          step.id(),
                          step.status(),
                          step.attempts(),
                          step.reused(),
                          step.simulated(),
                          step.failure().map(Failure::code),
                          step.failure().map(Failure::message)))),
  EFFECTS(
      "number INTEGER, step, tool, requested TIMESTAMP, decision, rule, input_digest, idempotency_key, dispatches INTEGER, outcome, error_code, amended BOOLEAN, waiting_for",
      View::effects),
  TRACES("effect INTEGER, step, tool, argument, value, set, trusted BOOLEAN, origin", View::traces),
  APPROVALS(
      "approval, step, tool, input JSON, rule, requested TIMESTAMP, outcome, answered TIMESTAMP, actor, reason, roles JSON, why, amended_input JSON",
      ApprovalRows::approvals),
  ANSWERS("approval, time TIMESTAMP, answer, actor, roles JSON, reason", ApprovalRows::answers),
  SPENT(
      "counter, amount DECIMAL(38,12), estimated BOOLEAN",
      (run, rows) -> {
        List<String> guessed = run.estimated();
        spent(run)
            .forEach(
                (counter, amount) ->
                    rows.add(counter, amount.toPlainString(), guessed.contains(counter)));
      }),
  COSTS(
      "flow, model_calls BIGINT, tool_calls BIGINT, input_tokens BIGINT, output_tokens BIGINT, money DECIMAL(38,12), estimated BOOLEAN",
      (run, rows) ->
          rows.add(
              run.flow(),
              spent(run, Budget.MODEL_CALLS),
              spent(run, Budget.TOOL_CALLS),
              spent(run, Budget.INPUT_TOKENS),
              spent(run, Budget.OUTPUT_TOKENS),
              Optional.ofNullable(spent(run).get(Budget.MONEY)).map(BigDecimal::toPlainString),
              !run.estimated().isEmpty())),
  VERIFICATIONS(
      "number INTEGER, step, phase, result, reasons JSON, consequence, policy",
      (run, rows) ->
          numbered(
              run.verifications(),
              (number, verification) ->
                  rows.add(
                      number,
                      verification.step(),
                      verification.phase(),
                      verification.vote().result(),
                      Json.from(verification.vote().reasons()),
                      verification.consequence(),
                      verification.policy()))),
  BALLOTS(
      "verification INTEGER, rule, version, category, result, reasons JSON",
      (run, rows) ->
          numbered(
              run.verifications(),
              (number, verification) ->
                  verification
                      .ballots()
                      .forEach(
                          ballot ->
                              rows.add(
                                  number,
                                  ballot.rule(),
                                  ballot.version(),
                                  ballot.category(),
                                  ballot.vote().result(),
                                  Json.from(ballot.vote().reasons()))))),
  ARTIFACTS(
      "digest, name, size BIGINT, step",
      (run, rows) ->
          run.artifacts()
              .forEach(
                  artifact ->
                      rows.add(
                          artifact.digest(), artifact.name(), artifact.size(), artifact.step()))),
  LINEAGE(
      "digest, parent",
      (run, rows) ->
          run.artifacts()
              .forEach(
                  artifact ->
                      artifact.parents().forEach(parent -> rows.add(artifact.digest(), parent))));

  private final String columns;

  @SuppressWarnings("ImmutableEnumChecker") // Each is a function with no state.
  private final BiConsumer<Run, Rows> rows;

  /** Takes a row after its tenant and run. An empty optional is NULL. */
  interface Rows {
    void add(Object... values);
  }

  View(String columns, BiConsumer<Run, Rows> rows) {
    this.columns = "tenant, run, " + columns;
    this.rows = rows;
  }

  String table() {
    return "loaded_" + name().toLowerCase(Locale.ROOT);
  }

  /** Rows are loaded as text, in a schema of their own, and the view gives them their types. */
  String definition() {
    List<String> stored = new ArrayList<>();
    List<String> shown = new ArrayList<>();
    for (String column : columns.split(", ", -1)) {
      String[] words = (column + " VARCHAR").split(" ", -1);
      stored.add("\"" + words[0] + "\" VARCHAR");
      shown.add("CAST(\"%1$s\" AS %2$s) AS \"%1$s\"".formatted(words[0], words[1]));
    }
    return "CREATE TABLE internal.%1$s (%2$s); CREATE VIEW %3$s AS SELECT %4$s FROM internal.%1$s"
        .formatted(
            table(),
            String.join(", ", stored),
            name().toLowerCase(Locale.ROOT),
            String.join(", ", shown));
  }

  void addRowsOf(Run run, Rows sink) {
    rows.accept(run, sink);
  }

  private static void effects(Run run, Rows rows) {
    List<Event> requests = ofType(run, "effect.requested");
    Map<Effect, Wait.Kind> waits = new HashMap<>();
    run.waits().forEach(wait -> wait.effect().ifPresent(call -> waits.put(call, wait.kind())));
    numbered(
        run.effects(),
        (number, effect) ->
            rows.add(
                number,
                effect.step(),
                effect.tool(),
                requests.get(number - 1).time(),
                effect.decision(),
                effect.rule(),
                effect.input().digest(),
                effect.idempotencyKey(),
                effect.dispatches(),
                outcome(run, effect),
                effect.failure().map(Failure::code),
                effect.amended(),
                Optional.ofNullable(waits.isEmpty() ? null : waits.get(effect))));
  }

  private static void traces(Run run, Rows rows) {
    numbered(
        run.effects(),
        (number, effect) -> {
          for (Trace trace : effect.traces()) {
            rows.add(
                number,
                effect.step(),
                effect.tool(),
                trace.argument(),
                trace.value(),
                trace.set(),
                trace.trusted(),
                trace.origin());
          }
        });
  }

  private static String outcome(Run run, Effect effect) {
    if (effect.output().isPresent()) {
      return effect.simulated() ? "simulated" : "succeeded";
    } else if (effect.failure().isPresent()) {
      return effect.dispatches() == 0 ? "refused" : "failed";
    }
    return run.doubts().stream().anyMatch(doubt -> doubt.effect().equals(Optional.of(effect)))
        ? "in_doubt"
        : "open";
  }

  static List<Event> ofType(Run run, String type) {
    return run.events().stream().filter(event -> event.type().equals(type)).toList();
  }

  static Optional<String> text(Event event, String member) {
    return event.data().find(member).filter(JsonString.class::isInstance).map(JsonValue::asText);
  }

  /**
   * A derived run or a session's later run begins with what the earlier ones spent, which a sum
   * would count again.
   */
  private static Map<String, BigDecimal> spent(Run run) {
    Map<String, BigDecimal> own = new TreeMap<>(run.spent());
    run.events()
        .get(0)
        .data()
        .find("lineage")
        .flatMap(lineage -> lineage.asObject().find("spent"))
        .map(earlier -> earlier.asObject().members())
        .orElse(Map.of())
        .forEach(
            (counter, amount) ->
                own.computeIfPresent(
                    counter, (unused, total) -> total.subtract(amount.asNumber())));
    return own;
  }

  private static String spent(Run run, String counter) {
    return spent(run).getOrDefault(counter, BigDecimal.ZERO).toPlainString();
  }

  private static <T> T last(List<T> items) {
    return items.get(items.size() - 1);
  }

  private static <T> void numbered(List<T> items, BiConsumer<Integer, T> each) {
    for (int i = 0; i < items.size(); i++) {
      each.accept(i + 1, items.get(i));
    }
  }
}
