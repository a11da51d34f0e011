package dev.writ.core.decide;

import dev.writ.core.document.Names;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.Call;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.GateCheck;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunSetup;
import dev.writ.core.plan.Determinism;
import dev.writ.core.plan.Determinism.Source;
import dev.writ.core.plan.Signature;
import dev.writ.core.state.RunState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.run.RunMode;
import dev.writ.tool.EffectKind;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts each call against the source that it draws on, and refuses it if that is used up. */
final class Entropy {
  private static final Map<String, Source> INTRINSIC =
      Map.of(
          Intrinsics.SEED,
          Source.RANDOM,
          Intrinsics.UUID,
          Source.RANDOM,
          Intrinsics.NOW,
          Source.ORACLE,
          Intrinsics.AWAIT,
          Source.ORACLE,
          Intrinsics.SIGNAL,
          Source.PERSON,
          Intrinsics.ESCALATE,
          Source.PERSON);

  private Entropy() {}

  /** The event that brings a call into the run. */
  static CallEvent request(RunState state, Call call, Authorization authorization) {
    RunSetup run = state.setup();
    Source source = authorization.refusal() == null ? source(run, call, authorization) : null;
    if (source == null) {
      return new CallEvent.Requested(call, authorization);
    }
    Determinism determinism = run.plan().determinism();
    String name = Names.word(source);
    boolean exhausted = state.calls().entropy().getOrDefault(name, 0L) >= determinism.limit(source);
    boolean marks = determinism.onExhaustion() == Determinism.OnExhaustion.MARK;
    if (exhausted && !marks && run.mode() != RunMode.UNSAFE) {
      String why =
          "The call to %s draws on the source '%s', and this %s flow allows %s such calls."
              .formatted(
                  call.tool(), name, Names.word(determinism.level()), determinism.limit(source));
      return new CallEvent.Requested(
          call,
          Authorization.refused(
              authorization.input(),
              GateCheck.ENTROPY,
              new Failure(ErrorCode.ENTROPY_EXHAUSTED, why)));
    }
    return new CallEvent.Requested(call, authorization, name, exhausted);
  }

  /**
   * What a write returns is up to its receiver, unless the same input always leads to the same
   * state.
   */
  private static @Nullable Source source(RunSetup run, Call call, Authorization authorization) {
    Signature tool = run.plan().signatures().get(call.tool());
    if (tool == null) {
      return INTRINSIC.get(call.tool());
    }
    EffectKind kind = authorization.kind() == null ? tool.kind() : authorization.kind();
    return tool.isModel() || kind == EffectKind.ONCE || kind == EffectKind.KEYED
        ? Source.ORACLE
        : Source.DATA;
  }
}
