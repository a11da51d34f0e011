package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.run.RunId;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "raise", description = "Raise limits of a run's budget. Then resume the run.")
final class RaiseCommand implements Subcommand {
  private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?");
  private static final Pattern DURATION =
      Pattern.compile(
          "(?=.)(?:(\\d{1,9})d)?(?:(\\d{1,9})h)?(?:(\\d{1,9})m)?(?:(\\d{1,9})s)?(?:(\\d{1,9})ms)?");
  private static final List<ChronoUnit> UNITS =
      List.of(
          ChronoUnit.DAYS,
          ChronoUnit.HOURS,
          ChronoUnit.MINUTES,
          ChronoUnit.SECONDS,
          ChronoUnit.MILLIS);

  @Parameters(index = "0", paramLabel = "RUN", description = "The run's id.")
  @Nullable RunId id;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "COUNTER=TOTAL",
      description =
          "A new limit, not an increase: tokens=50000, money=2.50, or a duration as in time=1h30m.")
  List<String> limits = new ArrayList<>();

  @Mixin DecisionOptions decision = new DecisionOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Budget budget = Budget.unlimited();
    for (String limit : limits) {
      budget = add(budget, limit);
    }
    return host.done(
        owner.open(host).raiseBudget(requireNonNull(id), budget, decision.actor, decision.reason));
  }

  private static Budget add(Budget budget, String limit) {
    int equals = limit.indexOf('=');
    if (equals < 1) {
      throw invalid(limit, "Write COUNTER=TOTAL.");
    }
    String counter = limit.substring(0, equals);
    String total = limit.substring(equals + 1);
    if (budget.limits().containsKey(counter)) {
      throw invalid(limit, "Name each counter once.");
    } else if (counter.equals(Budget.TIME)) {
      return budget.time(
          duration(total)
              .orElseThrow(() -> invalid(limit, "Give a duration, such as 30s or 1h30m.")));
    } else if (!NUMBER.matcher(total).matches()) {
      throw invalid(limit, "Give a number, such as 100 or 2.50.");
    }
    return budget.limit(counter, new BigDecimal(total));
  }

  /** As manifests write one. */
  private static Optional<Duration> duration(String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    return IntStream.range(0, UNITS.size())
        .filter(i -> parts.group(i + 1) != null)
        .mapToObj(i -> Duration.of(Long.parseLong(parts.group(i + 1)), UNITS.get(i)))
        .reduce(Duration::plus);
  }

  private static WritException invalid(String limit, String remedy) {
    return new WritException(ErrorCode.INVALID_INPUT, "Cannot raise '" + limit + "'. " + remedy);
  }
}
