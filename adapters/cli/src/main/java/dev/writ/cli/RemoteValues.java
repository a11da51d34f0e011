package dev.writ.cli;

import dev.writ.Preview;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.LimitUsage;
import dev.writ.run.Pause;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.SessionTurn;
import dev.writ.run.Tenant;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The API's values, read from a running host's replies. */
final class RemoteValues {
  private RemoteValues() {}

  private record PreviewValue(List<Item> items) implements Preview {}

  private record ItemValue(Optional<String> step, Preview.Action action, String reason)
      implements Preview.Item {}

  private record PauseValue(String rule, String actor, String reason, Instant since)
      implements Pause {}

  private record UsageValue(BigDecimal used, BigDecimal max, BigDecimal waiting)
      implements LimitUsage {}

  private record CallUsageValue(
      JsonObject limit, BigDecimal needed, BigDecimal used, BigDecimal max, BigDecimal waiting)
      implements LimitUsage.OfCall {}

  private record TurnValue(
      String messageId,
      JsonValue message,
      Optional<String> sender,
      RunStatus status,
      JsonObject outputs,
      Optional<Failure> failure)
      implements SessionTurn {}

  static SessionTurn turn(JsonObject turn) {
    return new TurnValue(
        turn.get("messageId").asText(),
        turn.get("message"),
        turn.find("sender").map(JsonValue::asText),
        constant(RunStatus.class, turn.get("status")),
        turn.get("outputs").asObject(),
        turn.find("error")
            .map(JsonValue::asObject)
            .map(
                why ->
                    new Failure(
                        new ErrorCode(why.get("code").asText()), why.get("message").asText())));
  }

  static RunSummary summary(Tenant tenant, JsonObject run) {
    return RunSummary.of(
        tenant,
        RunId.of(run.get("run").asText()),
        run.get("flow").asText(),
        constant(RunStatus.class, run.get("status")),
        Instant.parse(run.get("started").asText()),
        Instant.parse(run.get("updated").asText()));
  }

  static Preview preview(JsonObject reply) {
    return new PreviewValue(
        reply.get("items").asList().stream()
            .map(JsonValue::asObject)
            .<Preview.Item>map(
                item ->
                    new ItemValue(
                        item.find("step").map(JsonValue::asText),
                        constant(Preview.Action.class, item.get("action")),
                        item.get("reason").asText()))
            .toList());
  }

  static List<Pause> pauses(JsonObject reply) {
    return reply.get("pauses").asList().stream()
        .map(JsonValue::asObject)
        .<Pause>map(
            pause ->
                new PauseValue(
                    pause.get("rule").asText(),
                    pause.get("actor").asText(),
                    pause.get("reason").asText(),
                    Instant.parse(pause.get("since").asText())))
        .toList();
  }

  static LimitUsage usage(JsonObject reply) {
    return new UsageValue(
        reply.get("used").asNumber(), reply.get("max").asNumber(), reply.get("waiting").asNumber());
  }

  static LimitUsage.OfCall usageOfCall(JsonObject item) {
    LimitUsage usage = usage(item);
    return new CallUsageValue(
        item.get("definition").asObject(),
        item.get("needed").asNumber(),
        usage.used(),
        usage.max(),
        usage.waiting());
  }

  private static <E extends Enum<E>> E constant(Class<E> type, JsonValue name) {
    return Enum.valueOf(type, name.asText().toUpperCase(Locale.ROOT));
  }
}
