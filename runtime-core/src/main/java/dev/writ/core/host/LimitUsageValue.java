package dev.writ.core.host;

import dev.writ.core.document.Names;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunLoop;
import dev.writ.core.runtime.Standings;
import dev.writ.core.state.CallState;
import dev.writ.core.state.WaitState;
import dev.writ.core.step.EffectivePolicy;
import dev.writ.core.step.LimitCheck;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.LimitUsage;
import dev.writ.run.Tenant;
import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One reading of a limit, for the host. */
record LimitUsageValue(BigDecimal used, BigDecimal max, BigDecimal waiting) implements LimitUsage {

  private record OfCallValue(
      JsonObject limit, BigDecimal needed, BigDecimal used, BigDecimal max, BigDecimal waiting)
      implements LimitUsage.OfCall {}

  static LimitUsage read(
      Engine engine, Tenant tenant, PolicyValue policy, String name, List<JsonValue> key) {
    List<String> names = policy.limits().stream().map(Limit::name).toList();
    if (!names.contains(name)) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "The policy has no limit '%s'. Its limits are %s.".formatted(Names.brief(name), names));
    }
    return read(engine, tenant, policy.limits().get(names.indexOf(name)).use(key, BigDecimal.ZERO));
  }

  /** The limits of the call that an open wait is about, under the ceiling as it is now. */
  static List<LimitUsage.OfCall> ofCall(RunLoop loop, String waitId) {
    Engine engine = loop.engine();
    Optional<CallState> waiting =
        loop.locked(
            () ->
                loop.state()
                    .waits()
                    .find(waitId)
                    .map(WaitState::call)
                    .map(loop.state().calls()::get));
    if (waiting.isEmpty() || waiting.get().tool().startsWith(Intrinsics.PREFIX)) {
      return List.of();
    }
    CallState call = waiting.get();
    // This runs the host's code, so it is not under the run's lock.
    Charge reserved =
        Optional.ofNullable(loop.locked(loop::catalog).tool(call.tool()))
            .map(tool -> tool.reservation(call.input()))
            .orElse(Charge.NOTHING);
    Map<Limit, LimitUse> needs =
        loop.locked(
            () ->
                new LimitCheck(
                        EffectivePolicy.of(
                            loop.state(), call.id().step(), engine.settings().ceiling()),
                        new LimitCheck.Subject(
                            call.tool(),
                            call.actions(loop.state().setup().plan()),
                            call.input(),
                            reserved.amounts()))
                    .needs());
    return needs.entrySet().stream()
        .<LimitUsage.OfCall>map(
            need -> {
              LimitUsage now = read(engine, loop.key().tenant(), need.getValue());
              return new OfCallValue(
                  need.getKey().toJson(),
                  plain(need.getValue().amount()),
                  now.used(),
                  now.max(),
                  now.waiting());
            })
        .toList();
  }

  private static LimitUsage read(Engine engine, Tenant tenant, LimitUse use) {
    Standings store = engine.standings();
    return new LimitUsageValue(
        plain(store.used(tenant, use, engine.settings().now().truncatedTo(ChronoUnit.MILLIS))),
        use.max(),
        plain(store.queue(tenant, use, null).total()));
  }

  private static BigDecimal plain(BigDecimal amount) {
    return new JsonNumber(amount).value();
  }
}
