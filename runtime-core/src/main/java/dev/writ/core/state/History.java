package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.journal.Chain;
import dev.writ.core.journal.Draft;
import dev.writ.core.journal.Link;
import dev.writ.core.plan.PlanValue;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A run's chain of events, and the state that they fold to. Not thread-safe. */
public final class History {
  private final Chain chain;
  private final Function<JsonObject, PlanValue> plans;
  private @Nullable RunState state;

  /** An empty history. The function restores a stored plan. */
  public History(Tenant tenant, RunId run, Function<JsonObject, PlanValue> plans) {
    this.chain = new Chain(tenant, run);
    this.plans = plans;
  }

  /** Adds a new event. If this throws, the history must be discarded. */
  public void append(Draft draft, Instant now) {
    fold(chain.append(draft, now));
  }

  /** Adds a stored event, as {@link Chain#read} does. */
  public void read(JsonObject line, long maxBytes) {
    fold(chain.read(line, maxBytes));
  }

  private void fold(Link link) {
    if (state == null) {
      state = new RunState(RunSetup.of(link.event(), plans));
    } else {
      state.apply(link.event());
    }
  }

  public List<Link> links() {
    return chain.links();
  }

  public String head() {
    return chain.head();
  }

  /** The state, once there is an event. */
  public RunState state() {
    return requireNonNull(state, "The history is empty");
  }
}
