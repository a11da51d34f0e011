package dev.writ.core.step;

import static dev.writ.core.event.Authorization.refused;

import dev.writ.core.decide.Ending;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.Call;
import dev.writ.core.event.GateCheck;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunSetup;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Demand;
import dev.writ.core.policy.Ruling;
import dev.writ.core.tool.InputType;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Resolver;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Decides whether a call may go ahead: its schema first, then its grants, then every rule. */
public final class CallAuthorizer {

  private static final String NOT_CHECKED = "The call could not be checked, and was not made.";

  private CallAuthorizer() {}

  /** Gives an input the form that a tool's resolver gives it. */
  @FunctionalInterface
  public interface Resolution {
    JsonValue apply(ToolValue<?> tool, JsonValue input) throws Exception;
  }

  /**
   * Authorises a call against the world as it is now.
   *
   * @param earlier what an earlier examination found. Arguments are normalised only once.
   */
  public static Authorization authorize(
      Request request,
      @Nullable Authorization earlier,
      EffectivePolicy rules,
      StepRuntime runtime) {
    String step = request.call().step();
    Authority authority = runtime.read(state -> AuthorityValue.of(state, step, state.ceiling()));
    return authorize(
            request,
            earlier,
            rules,
            (tool, input) -> resolve(tool, input, rules.run(), authority),
            runtime::log)
        .masked(runtime.masker()::mask);
  }

  public static Authorization authorize(
      Request request,
      @Nullable Authorization earlier,
      EffectivePolicy rules,
      Resolution resolution,
      BiConsumer<String, Throwable> log) {
    Call call = request.call();
    ToolValue<?> tool = request.tool();
    if (request.draw() != null && request.oversize() == null) {
      Ruling ruling =
          call.tool().equals(Intrinsics.ESCALATE)
              ? Ruling.ask(
                  "verification: " + String.join(" ", Verifications.reasons(call.input())), null)
              : Ruling.ALLOWED;
      return Authorization.of(call.input(), ruling, null, "");
    } else if (request.oversize() != null) {
      return refused(call.input(), GateCheck.SCHEMA, request.oversize());
    } else if (tool == null) {
      return refused(
          call.input(),
          GateCheck.STEP_TOOLS,
          new Failure(
              ErrorCode.DENIED,
              call.tool() + " is not one of this step's tools. Add it with Step.tools."));
    }
    JsonValue normalised;
    try {
      normalised = normalise(request, tool, earlier);
      if (rules.run().behaviour().refusesUnstableArgumentsEarly()
          && !normalised.equals(call.input())) {
        tool.decodeUnchanged(normalised);
      }
    } catch (WritException e) {
      Thrown.rethrowHostError(e);
      String told = Thrown.forModel(e, NOT_CHECKED);
      if (e.getCause() != null && !told.equals(e.failure().message())) {
        log.accept("The input type of " + tool.name(), e);
      }
      return refused(call.input(), GateCheck.SCHEMA, e.failure(), told);
    }
    JsonValue input;
    try {
      input = resolution.apply(tool, normalised);
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.TOOL_CHANGED) && tool.signature().isModel()) {
        // A deploy caused this refusal, so the run waits for one that mends it.
        throw new Unwind(new Ending.Blocked(e.failure()));
      }
      return refused(
          normalised, GateCheck.GRANTS, e.failure(), Thrown.forModel(e, e.failure().message()));
    } catch (Exception e) {
      Thrown.rethrowHostError(e);
      log.accept("The resolver of " + tool.name(), e);
      return refused(
          normalised,
          GateCheck.GRANTS,
          new Failure(ErrorCode.DENIED, "The call could not be checked: " + Thrown.describe(e)),
          NOT_CHECKED);
    }
    Authorization found = judge(tool, input, rules, log);
    boolean thirdForm =
        found.refusal() == null && tool.resolver() != null && !normalised.equals(call.input());
    return thirdForm ? found.resolvedFrom(normalised) : found;
  }

  /** What the tool's own conditions, and then the rules, make of arguments in their final form. */
  public static Authorization judge(
      ToolValue<?> tool,
      JsonValue input,
      EffectivePolicy rules,
      BiConsumer<String, Throwable> log) {
    Authorization own = own(tool, input, log);
    return own.refusal() != null ? own : rules.judge(tool.signature(), own);
  }

  /** A record's constructor may fill in or tidy values, and rules must see what the tool will. */
  private static JsonValue normalise(
      Request request, ToolValue<?> tool, @Nullable Authorization earlier) {
    JsonValue recorded =
        earlier == null ? null : tool.resolver() == null ? earlier.input() : earlier.normalised();
    JsonValue input = recorded == null ? tool.normalise(request.call().input()) : recorded;
    if (recorded != null) {
      // A deploy may have added a constraint since.
      tool.decode(recorded);
    }
    if (request.discovered() != null) {
      new InputType<>(JsonValue.class, request.discovered())
          .decode("The input of " + tool.name(), input);
    }
    return input;
  }

  /** What the tool's own settings make of the final arguments. Code that throws denies. */
  private static Authorization own(
      ToolValue<?> tool, JsonValue input, BiConsumer<String, Throwable> log) {
    try {
      // An amount that cannot be reserved must show before anybody is asked to approve it.
      tool.reservation(input);
      EffectKind kind = tool.kindOfCall(input);
      Signature signature = tool.signature();
      if (Objects.requireNonNullElse(kind, signature.kind()) != EffectKind.READ
          && !signature.isModel()
          && input.toString().contains(Secret.MASK)) {
        return refused(
            input,
            GateCheck.TOOL_SETTINGS,
            new Failure(
                ErrorCode.DENIED,
                "The input of "
                    + tool.name()
                    + " holds "
                    + Secret.MASK
                    + " where a secret was, and writing that would corrupt the data."));
      }
      return Authorization.of(input, asks(tool, input), kind, tool.businessKeyOf(input));
    } catch (RuntimeException | Error e) {
      Thrown.rethrowHostError(e);
      String what = "A condition, key or reservation of " + tool.name();
      log.accept(what, e);
      return refused(
          input,
          GateCheck.TOOL_SETTINGS,
          new Failure(
              ErrorCode.DENIED,
              "The call is denied because a condition, key or reservation of "
                  + tool.name()
                  + " threw "
                  + Thrown.describe(e)),
          Thrown.forModel(e, NOT_CHECKED));
    }
  }

  private static <I> JsonValue resolve(
      ToolValue<I> tool, JsonValue input, RunSetup run, Authority authority) throws Exception {
    Resolver<I> resolver = tool.resolver();
    if (resolver == null) {
      return input;
    }
    return tool.encode(
        resolver.resolve(tool.decode(input), authority, run.facts().pinned(tool.name())), input);
  }

  private static <I> Ruling asks(ToolValue<I> tool, JsonValue input) {
    Ruling ruling = Ruling.ALLOWED;
    for (ToolValue.Ask<I> ask : tool.asks()) {
      ruling = ask.condition().test(tool.decode(input)) ? ruling.and(rulingOf(ask)) : ruling;
    }
    return ruling;
  }

  private static Ruling rulingOf(ToolValue.Ask<?> ask) {
    String rule = GateCheck.ASK_WHEN.storedName();
    return ask.because().isEmpty()
        ? Ruling.ask(rule, ask.expires())
        : Ruling.ask(Demand.because(rule, ask.because()), ask.expires());
  }
}
