package dev.writ.core.policy;

import dev.writ.core.document.Durations;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one rule or limit demands of an approval. A rule that any one person satisfies, and that has
 * no reason or timer, makes none.
 *
 * @param rule for people to read
 * @param limit the name of the limit that the approval lifts, or the empty string
 * @param role the empty string if anybody will do
 */
public record Demand(
    String rule,
    String limit,
    String because,
    String role,
    int approvers,
    boolean notByStarter,
    @Nullable Duration remind,
    @Nullable Escalation escalation) {

  /** After that long, the role may answer too. */
  public record Escalation(Duration after, String role) {}

  /** Of any one person, who is told why. */
  public static Demand because(String rule, String reason) {
    return new Demand(rule, "", reason, "", 1, false, null, null);
  }

  /** From a rule's normal form, or from {@link #toJson}. */
  public static Demand fromJson(String rule, String limit, JsonObject json) {
    return new Demand(
        rule,
        limit,
        json.find("because").map(JsonValue::asText).orElse(""),
        json.find("role").map(JsonValue::asText).orElse(""),
        json.find("approvers").map(people -> (int) people.asLong()).orElse(1),
        json.find("notBy").isPresent(),
        json.find("remind").map(every -> Durations.parse(every.asText())).orElse(null),
        json.find("escalate")
            .map(JsonValue::asObject)
            .map(
                to ->
                    new Escalation(
                        Durations.parse(to.get("after").asText()), to.get("to").asText()))
            .orElse(null));
  }

  /** Its settings, as a rule has them. */
  public JsonObject toJson() {
    return Json.object()
        .with("because", because.isEmpty() ? null : because)
        .with("role", role.isEmpty() ? null : role)
        .with("approvers", approvers == 1 ? null : approvers)
        .with("notBy", notByStarter ? "starter" : null)
        .with("remind", remind == null ? null : Durations.format(remind))
        .with(
            "escalate",
            escalation == null
                ? null
                : Map.of("after", Durations.format(escalation.after()), "to", escalation.role()));
  }

  /** Whether it matters who approves, or how many do. */
  public boolean restrictsApprovers() {
    return !role.isEmpty() || approvers > 1 || notByStarter;
  }

  /** Whether an approval that met those demands is enough for this one too. */
  public boolean isCoveredBy(List<Demand> met) {
    return (limit.isEmpty() && !restrictsApprovers())
        || met.stream()
            .anyMatch(
                other ->
                    (limit.isEmpty() || limit.equals(other.limit))
                        && (role.isEmpty() || role.equals(other.role))
                        && approvers <= other.approvers
                        && (!notByStarter || other.notByStarter));
  }

  /** Who must approve, for people. */
  String describe() {
    return (restrictsApprovers()
            ? ", by " + approvers + (role.isEmpty() ? "" : " of role " + role)
            : "")
        + (notByStarter ? " other than the starter" : "")
        + (escalation == null
            ? ""
            : ", escalates to "
                + escalation.role()
                + " after "
                + Durations.format(escalation.after()));
  }
}
