package dev.writ.core.gate;

import static dev.writ.core.state.Clearance.refused;

import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.Call;
import dev.writ.core.state.Clearance;
import dev.writ.core.state.Decisions;
import dev.writ.core.state.Jurisdiction;
import dev.writ.core.state.RunSetup;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.InputType;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Resolver;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Decides whether a call may go ahead: its schema first, then its grants, then every rule. */
public final class Examiner {
  // Replay tells from these four texts who refused a recorded call, so they can never be reworded.

  /** The rule that is recorded for a call whose input is invalid. */
  public static final String SCHEMA = "the tool's input schema";

  /** The rule that is recorded for a call that its resolver refused. */
  public static final String GRANTS = "the run's grants";

  /** The rule that is recorded for a tool's own {@code askWhen}. */
  public static final String ASK_WHEN = "the tool's askWhen condition";

  /** The rule that is recorded for a call that the tool's other settings refused. */
  public static final String SETTINGS = "the tool's own settings";

  private static final String NOT_CHECKED = "The call could not be checked, and was not made.";

  private Examiner() {}

  /** Gives an input the form that a tool's resolver gives it. */
  @FunctionalInterface
  public interface Resolution {
    JsonValue apply(ToolValue<?> tool, JsonValue input) throws Exception;
  }

  /**
   * Examines a call against the world as it is now.
   *
   * @param earlier what an earlier examination found. Arguments are normalised only once.
   */
  public static Clearance examine(
      Request request,
      @Nullable Clearance earlier,
      StepHandle handle,
      BiConsumer<String, Throwable> log) {
    RunSetup run = handle.read(RunState::setup);
    AuthorityValue authority =
        handle.read(state -> AuthorityValue.of(state, request.call().step(), state.ceiling()));
    return examine(
        request,
        earlier,
        handle.read(state -> Jurisdiction.of(state, request.call().step(), state.ceiling())),
        (tool, input) -> resolve(tool, input, run, authority),
        log);
  }

  public static Clearance examine(
      Request request,
      @Nullable Clearance earlier,
      Jurisdiction rules,
      Resolution resolution,
      BiConsumer<String, Throwable> log) {
    Call call = request.call();
    ToolValue<?> tool = request.tool();
    if (request.draw() != null && request.oversize() == null) {
      Ruling ruling =
          call.tool().equals(Decisions.ESCALATE)
              ? Ruling.ask(
                  "verification: " + String.join(" ", Decisions.reasons(call.input())), null)
              : Ruling.ALLOWED;
      return Clearance.of(call.input(), ruling, null, "");
    } else if (request.oversize() != null) {
      return refused(call.input(), SCHEMA, request.oversize());
    } else if (tool == null) {
      return refused(
          call.input(),
          "the step's tools",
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
      if (e.getCause() != null && !told.equals(e.getMessage())) {
        log.accept("The input type of " + tool.name(), e);
      }
      return refused(call.input(), SCHEMA, e.failure(), told);
    }
    JsonValue input;
    try {
      input = resolution.apply(tool, normalised);
    } catch (WritException e) {
      return refused(normalised, GRANTS, e.failure(), Thrown.forModel(e, e.failure().message()));
    } catch (Exception e) {
      Thrown.rethrowHostError(e);
      log.accept("The resolver of " + tool.name(), e);
      return refused(
          normalised,
          GRANTS,
          new Failure(ErrorCode.DENIED, "The call could not be checked: " + Thrown.describe(e)),
          NOT_CHECKED);
    }
    Clearance found = judge(tool, input, rules, log);
    boolean thirdForm =
        found.refusal() == null && tool.resolver() != null && !normalised.equals(call.input());
    return thirdForm ? found.resolvedFrom(normalised) : found;
  }

  /** What the tool's own conditions, and then the rules, make of arguments in their final form. */
  public static Clearance judge(
      ToolValue<?> tool, JsonValue input, Jurisdiction rules, BiConsumer<String, Throwable> log) {
    Clearance own = own(tool, input, log);
    return own.refusal() != null ? own : judge(tool.signature(), own, rules);
  }

  /** A record's constructor may fill in or tidy values, and rules must see what the tool will. */
  private static JsonValue normalise(
      Request request, ToolValue<?> tool, @Nullable Clearance earlier) {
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
  private static Clearance own(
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
            SETTINGS,
            new Failure(
                ErrorCode.DENIED,
                "The input of "
                    + tool.name()
                    + " holds "
                    + Secret.MASK
                    + " where a secret was, and writing that would corrupt the data."));
      }
      return Clearance.of(input, asks(tool, input), kind, tool.businessKeyOf(input));
    } catch (RuntimeException | Error e) {
      Thrown.rethrowHostError(e);
      String what = "A condition, key or reservation of " + tool.name();
      log.accept(what, e);
      return refused(
          input,
          SETTINGS,
          new Failure(
              ErrorCode.DENIED,
              "The call is denied because a condition, key or reservation of "
                  + tool.name()
                  + " threw "
                  + Thrown.describe(e)),
          Thrown.forModel(e, NOT_CHECKED));
    }
  }

  public static Clearance judge(Signature tool, Clearance own, Jurisdiction rules) {
    return rules.judge(tool.name(), tool.actions(), tool.isModel(), own);
  }

  private static <I> JsonValue resolve(
      ToolValue<I> tool, JsonValue input, RunSetup run, Authority authority) throws Exception {
    Resolver<I> resolver = tool.resolver();
    if (resolver == null) {
      return input;
    }
    return Json.from(
        resolver.resolve(tool.decode(input), authority, run.fixed().pinned(tool.name())));
  }

  private static <I> Ruling asks(ToolValue<I> tool, JsonValue input) {
    Ruling ruling = Ruling.ALLOWED;
    for (ToolValue.Ask<I> ask : tool.asks()) {
      ruling =
          ask.condition().test(tool.decode(input))
              ? ruling.and(Ruling.ask(ASK_WHEN, ask.expires()))
              : ruling;
    }
    return ruling;
  }
}
