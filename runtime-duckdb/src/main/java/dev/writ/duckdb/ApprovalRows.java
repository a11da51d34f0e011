package dev.writ.duckdb;

import static dev.writ.duckdb.View.ofType;
import static dev.writ.duckdb.View.text;
import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The rows of the views about approvals. */
final class ApprovalRows {
  private static final String PREFIX = "approval.";
  private static final Set<String> CLOSING =
      Set.of("granted", "amended", "denied", "expired", "voided");
  private static final Set<String> BY_PEOPLE = Set.of("endorsed", "granted", "amended", "denied");

  private ApprovalRows() {}

  static void approvals(Run run, View.Rows rows) {
    Map<List<Object>, Effect> effects = new HashMap<>();
    List<Event> requests = ofType(run, "effect.requested");
    List<Effect> calls = run.effects();
    for (int i = 0; i < calls.size(); i++) {
      effects.put(callOf(requests.get(i)), calls.get(i));
    }
    Map<List<Object>, Event> open = new HashMap<>();
    Map<Long, Event> answers = new HashMap<>();
    for (Event event : run.events()) {
      if (answer(event).equals("requested")) {
        open.put(callOf(event), event);
      } else if (CLOSING.contains(answer(event))) {
        answers.put(requireNonNull(open.get(callOf(event))).sequence(), event);
      }
    }
    for (Event asked : ofType(run, "approval.requested")) {
      Effect effect = requireNonNull(effects.get(callOf(asked)));
      Optional<Event> answer = Optional.ofNullable(answers.get(asked.sequence()));
      rows.add(
          text(asked, "wait"),
          effect.step(),
          effect.tool(),
          effect.input(),
          rules(asked),
          asked.time(),
          answer.map(ApprovalRows::answer).orElse("open"),
          answer.map(Event::time),
          answer.flatMap(event -> text(event, "actor")),
          answer.flatMap(event -> text(event, "reason")),
          answer.filter(event -> BY_PEOPLE.contains(answer(event))).map(ApprovalRows::roles),
          text(asked, "reason"),
          answer.flatMap(event -> event.data().find("input")));
    }
  }

  static void answers(Run run, View.Rows rows) {
    for (Event event : run.events()) {
      if (BY_PEOPLE.contains(answer(event))) {
        rows.add(
            text(event, "wait"),
            event.time(),
            answer(event),
            text(event, "actor"),
            roles(event),
            text(event, "reason"));
      }
    }
  }

  /** Where no rule demands anything of the approval, its reason is the rule. */
  private static Optional<String> rules(Event asked) {
    return asked
        .data()
        .find("demands")
        .map(
            demands ->
                demands.asList().stream()
                    .map(demand -> demand.asObject().get("rule").asText())
                    .distinct()
                    .collect(Collectors.joining("\n")))
        .or(() -> text(asked, "reason"));
  }

  /** What happened to an approval, or the empty string for any other event. */
  private static String answer(Event event) {
    return event.type().startsWith(PREFIX) ? event.type().substring(PREFIX.length()) : "";
  }

  private static JsonValue roles(Event event) {
    return event.data().find("roles").orElse(Json.from(List.of()));
  }

  private static List<Object> callOf(Event event) {
    return List.of(event.step(), text(event, "effect"));
  }
}
