package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Turns the payloads of one session into the guard's lines, and its decisions into the harness's
 * answers. It remembers only what can be lost without harm; the evidence is in the store.
 */
final class HookSession {
  /**
   * The condition of the hook's own rule, which asks about unknown tools and not about unknown
   * commands.
   */
  static final String NO_COMMAND = "not has(input.command)";

  /** The harnesses would send an agent back for ever. */
  private static final int MAX_SENT_BACK = 3;

  private static final int MAX_ENDED = 1000;

  /** Records one line of the guard's protocol, and gives the decision. */
  interface Guard {
    JsonObject report(JsonObject line);
  }

  /** By the id of the call whose result they go with. */
  private final Map<String, String> reminders = new HashMap<>();

  /** The harness's own ids of the latest calls that have a result, oldest first. */
  private final Deque<String> ended = new ArrayDeque<>();

  private int sentBack;

  JsonObject answer(Harness harness, HookPayload payload, Guard guard) {
    String event = payload.event();
    if (harness.isBeforeTool(event)) {
      return beforeTool(harness, payload, guard);
    } else if (harness.isAfterTool(event)) {
      return afterTool(harness, payload, guard);
    } else if (harness.isStop(event)) {
      return stop(harness, payload, guard);
    }
    throw new WritException(
        ErrorCode.INVALID_INPUT,
        "The guard is no hook for the event %s. Check --harness, and use it only for %s."
            .formatted(Json.from(event), harness.events()));
  }

  private JsonObject beforeTool(Harness harness, HookPayload payload, Guard guard) {
    JsonObject verdict = guard.report(call(payload));
    String rule = HookPayload.text(verdict, "rule").orElse("a rule");
    if (rule.contains(NO_COMMAND)) {
      rule += " (the guard does not know this tool, which its --policy can tag under 'classify')";
    }
    String decision = verdict.get("decision").asText();
    if (!decision.equals("deny") && verdict.find("reminders").isPresent()) {
      reminders.put(payload.callId(), sentences(verdict.get("reminders")));
    }
    return switch (decision) {
      case "allow", "remind" -> Harness.GO_AHEAD;
      case "ask" -> harness.ask("This call needs the user's approval, because of " + rule + ".");
      default -> harness.deny("This call is denied by " + rule + ".");
    };
  }

  private JsonObject afterTool(Harness harness, HookPayload payload, Guard guard) {
    JsonObject result =
        HookResults.of(harness, payload).with("event", "result").with("id", payload.callId());
    try {
      guard.report(result);
    } catch (WritException e) {
      if (!e.code().equals(ErrorCode.NOT_FOUND)) {
        throw e;
      }
      if (ended.contains(payload.callId())) {
        return Harness.GO_AHEAD;
      }
      // Another hook or the user changed the call, or this result is an old one. It must count as a
      // change, since it may be an edit. It proves no command, which may have begun before any
      // edit.
      guard.report(call(payload));
      guard.report(result.with("exitCode", null));
    }
    payload.text("tool_use_id").ifPresent(ended::add);
    if (ended.size() > MAX_ENDED) {
      ended.remove();
    }
    String reminder = reminders.remove(payload.callId());
    return reminder == null ? Harness.GO_AHEAD : harness.remind(payload.event(), reminder);
  }

  private JsonObject stop(Harness harness, HookPayload payload, Guard guard) {
    JsonObject verdict = guard.report(Json.object().with("event", "done"));
    reminders.clear();
    if (verdict.get("decision").asText().equals("complete")) {
      return Harness.GO_AHEAD;
    }
    sentBack = payload.stopsAgain() ? sentBack + 1 : 1;
    String reason = "The task is not done. " + sentences(verdict.get("advice"));
    return sentBack <= MAX_SENT_BACK
        ? harness.sendBack(reason)
        : Harness.halt("The agent was sent back " + MAX_SENT_BACK + " times. " + reason);
  }

  private static JsonObject call(HookPayload payload) {
    return Json.object()
        .with("event", "call")
        .with("id", payload.callId())
        .with("tool", payload.tool())
        .with("input", payload.input());
  }

  private static String sentences(JsonValue list) {
    return list.asList().stream().map(JsonValue::asText).collect(Collectors.joining("\n"));
  }
}
