package dev.writ.core.runtime;

import dev.writ.core.decide.Standing;
import dev.writ.core.event.RunSetup;
import dev.writ.core.step.LimitCheck;
import dev.writ.run.RunMode;
import dev.writ.spi.Meter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;

/** Reads what spans runs from the store: the meters of limits, and the pauses. Thread-safe. */
public final class Standings implements LimitCheck.Meters {
  private final Engine engine;
  private final Pauses pauses;

  Standings(Engine engine) {
    this.engine = engine;
    this.pauses = new Pauses(engine);
  }

  /** Where a call of that run stands now. A pause holds no dry run, which does nothing anyway. */
  public Standing of(RunSetup run, LimitCheck check) {
    Instant now = engine.settings().now().truncatedTo(ChronoUnit.MILLIS);
    Standing found =
        check.read(
            this,
            run.mode() == RunMode.DRY_RUN ? Map.of() : pauses.lately(run.tenant()).selectors(),
            now);
    // No call is held for a pause that has ended, since nothing would wake it.
    return found.pause().isEmpty()
        ? found
        : check.read(this, pauses.now(run.tenant()).selectors(), now);
  }

  public Pauses pauses() {
    return pauses;
  }

  @Override
  public Meter.Reading measure(Meter meter, Instant after) {
    return engine.call(journal -> journal.measure(meter, after));
  }

  @Override
  public Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    return engine.call(journal -> journal.reaches(meter, after, amount));
  }
}
