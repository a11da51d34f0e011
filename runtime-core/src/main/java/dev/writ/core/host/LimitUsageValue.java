package dev.writ.core.host;

import dev.writ.core.document.Names;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.Standings;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonValue;
import dev.writ.run.LimitUsage;
import dev.writ.run.Tenant;
import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** One reading of a limit, for the host. */
record LimitUsageValue(BigDecimal used, BigDecimal max, BigDecimal waiting) implements LimitUsage {

  static LimitUsage read(
      Engine engine, Tenant tenant, PolicyValue policy, String name, List<JsonValue> key) {
    List<String> names = policy.limits().stream().map(Limit::name).toList();
    if (!names.contains(name)) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "The policy has no limit '%s'. Its limits are %s.".formatted(Names.brief(name), names));
    }
    LimitUse use = policy.limits().get(names.indexOf(name)).use(key, BigDecimal.ZERO);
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
