package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.core.plan.Determinism;
import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.JsonObject;
import dev.writ.run.RunMode;
import dev.writ.tool.EffectKind;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a run has drawn on that it does not control, as a fold over its requests. Each call counts
 * once, however often it is sent.
 */
public final class Entropy {
  /** The rule that is recorded for a call that was refused here. */
  public static final String RULE = "the entropy budget";

  private static final Map<String, String> INTRINSIC =
      Map.of(
          "writ.seed",
          Determinism.RANDOM,
          "writ.uuid",
          Determinism.RANDOM,
          "writ.now",
          Determinism.ORACLE,
          Pauses.SIGNAL,
          Determinism.PERSON,
          Decisions.ESCALATE,
          Determinism.PERSON);

  private final Map<String, Long> used = new TreeMap<>();
  private final Set<String> overrun = new TreeSet<>();

  void count(JsonObject request) {
    Fields.unlessEmpty(Fields.text(request, "entropy"))
        .ifPresent(
            source -> {
              used.merge(source, 1L, Long::sum);
              if (Fields.flag(request, "overrun")) {
                overrun.add(source);
              }
            });
  }

  public Map<String, Long> used() {
    return Collections.unmodifiableMap(new TreeMap<>(used));
  }

  /** The sources on which the run drew past their limits. */
  public List<String> overrun() {
    return List.copyOf(overrun);
  }

  /**
   * The event that brings a call into the run: counted, or refused because its source is used up.
   */
  public static Draft request(RunState state, Call call, Clearance clearance) {
    RunSetup run = state.setup();
    Draft event = clearance.requested(call);
    String source = clearance.refusal() == null ? source(run, call, clearance) : null;
    if (source == null) {
      return event;
    }
    Determinism determinism = run.plan().determinism();
    boolean exhausted = state.entropy().used.getOrDefault(source, 0L) >= determinism.limit(source);
    if (exhausted && !determinism.marks() && run.mode() != RunMode.UNSAFE) {
      String why =
          "The call to %s draws on the source '%s', and this %s flow allows %s such calls."
              .formatted(call.tool(), source, determinism.level(), determinism.limit(source));
      return Clearance.refused(
              clearance.input(), RULE, new Failure(ErrorCode.ENTROPY_EXHAUSTED, why))
          .requested(call);
    }
    return new Draft(
        event.type(),
        event.step(),
        event.data().with("entropy", source).with("overrun", exhausted ? true : null));
  }

  /**
   * What a write returns is up to its receiver, unless the same input always leads to the same
   * state.
   */
  private static @Nullable String source(RunSetup run, Call call, Clearance clearance) {
    Signature tool = run.plan().signatures().get(call.tool());
    if (tool == null) {
      return INTRINSIC.get(call.tool());
    }
    EffectKind kind = clearance.kind() == null ? tool.kind() : clearance.kind();
    return tool.isModel() || kind == EffectKind.ONCE || kind == EffectKind.KEYED
        ? Determinism.ORACLE
        : Determinism.DATA;
  }
}
