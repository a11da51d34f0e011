package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.admin.EncryptedStore;
import dev.writ.admin.Sealer;
import dev.writ.core.decide.Report;
import dev.writ.core.document.Names;
import dev.writ.core.event.ArtifactValue;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.RunSetup;
import dev.writ.core.json.Payloads;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.Ruling;
import dev.writ.core.secret.RunSecrets;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.step.AuthorityValue;
import dev.writ.core.step.CallAuthorizer;
import dev.writ.core.step.EffectivePolicy;
import dev.writ.core.store.HashingStream;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.Thrown;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.run.Attachment;
import dev.writ.run.Reconciliation;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import dev.writ.tool.ToolException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call as the tool's code sees it, and what that code's result or exception says about it. */
final class ToolCallValue extends AccessValue implements ToolCall {
  private final RunSetup run;
  private final CallState effect;

  private final Store store;

  private final Limits limits;
  private final RunSecrets runSecrets;
  private final EffectivePolicy rules;
  private final Catalog catalog;

  private final ProgressFeed progress;
  private final Set<String> readable;
  private final List<ArtifactValue> artifacts = new CopyOnWriteArrayList<>();
  private final List<CallEvent.Judged> further = new CopyOnWriteArrayList<>();
  private Charge charge = Charge.NOTHING;

  /** Kept here, because the tool's code may wrap the exception or throw another. */
  private volatile @Nullable Failure missingSecret;

  /** The consumer records an excerpt of streamed text, given the text's length so far. */
  ToolCallValue(
      RunLoop loop,
      CallState effect,
      Optional<TextWriter.Outlet> outlet,
      BiConsumer<Long, String> excerpts) {
    this(loop.state(), effect, loop.engine, loop.runSecrets(), loop.catalog(), outlet, excerpts);
  }

  private ToolCallValue(
      RunState state,
      CallState effect,
      Engine engine,
      RunSecrets runSecrets,
      Catalog catalog,
      Optional<TextWriter.Outlet> outlet,
      BiConsumer<Long, String> excerpts) {
    super(
        state.setup(),
        effect.tool(),
        AuthorityValue.of(state, effect.call().step(), state.ceiling()),
        runSecrets,
        secrets(runSecrets, state.step(effect.call().step()).spec(), effect));
    this.run = state.setup();
    this.effect = effect;

    this.store = engine.store();

    this.limits = engine.settings().limits();
    this.runSecrets = runSecrets;
    this.catalog = catalog;
    this.readable = state.readableArtifacts();
    this.rules = EffectivePolicy.of(state, effect.call().step(), state.ceiling());

    this.progress =
        new ProgressFeed(
            run, effect, runSecrets, engine.settings().progressListeners(), outlet, excerpts);
  }

  private static Supplier<List<Secret>> secrets(
      RunSecrets runSecrets, StepSpec step, CallState effect) {
    return () -> runSecrets.declared(step, effect.tool());
  }

  @Override
  public ToolDescription description() {
    return run.describe(requireNonNull(run.plan().signatures().get(effect.tool())));
  }

  @Override
  public void authorise(Object input) {
    JsonValue value = Payloads.within(limits, "The input to judge", Json.from(input));
    Ruling ruling =
        CallAuthorizer.judge(requireNonNull(catalog.tool(effect.tool())), value, rules, this::log)
            .ruling();
    further.add(
        new CallEvent.Judged(
            runSecrets.masker().mask(value), ruling.decision() == Ruling.Decision.ALLOW));
    if (ruling.decision() != Ruling.Decision.ALLOW) {
      throw ToolException.notApplied(
              ruling.decision() == Ruling.Decision.DENY
                  ? "It is denied by " + ruling.rule()
                  : "It needs an approval of its own, because of " + ruling.rule())
          .withCode(ErrorCode.DENIED);
    }
  }

  Report dispatch(ToolValue<?> tool, Interruptible job) {
    try {
      Report report = LogContext.within(run, effect.call().step(), () -> report(tool, job));
      progress.end(report instanceof Report.Known known && known.outcome().failure() == null);
      return report;
    } catch (Throwable e) {
      // Even reading the tool's exception runs the host's code. Without a report the call would
      // never end, or its step would take this for its own failure.
      progress.end(false);
      return new Report.Unknown(
          CallEvent.Loss.ENDED,
          Report.Cause.FAULT,
          Duration.ZERO,
          "Reading its result threw " + e.getClass().getSimpleName() + ".",
          charge());
    }
  }

  private <I> Report report(ToolValue<I> tool, Interruptible job) {
    I input;
    try {
      input = tool.decodeUnchanged(effect.input());
    } catch (RuntimeException | Error e) {
      return hostFailure(e, false)
          .orElseGet(
              () ->
                  failed(
                      ErrorCode.INVALID_INPUT,
                      describe(e),
                      Thrown.forModel(e, "The call was not made."),
                      false));
    }
    Object result;
    try {
      result = tool.handler().handle(input, this);
    } catch (ToolException e) {
      Failure missing = missingSecret;
      if (missing != null && !e.mayHaveChanged()) {
        return new Report.Blocked(missing, false);
      }
      return e.retryAfter().isPresent()
          ? new Report.Unavailable(runSecrets.masker().mask(e.failure()), e.retryAfter().get())
          : failed(e.code(), e.failure().message(), e.failure().message(), e.mayHaveChanged());
    } catch (Throwable e) {
      return threw(e, job.wasInterrupted());
    }
    try {
      String what = "The result of " + tool.name();
      JsonValue output =
          Payloads.output(
              limits,
              what,
              runSecrets.masker().mask(Payloads.within(limits, what, Json.from(result))),
              tool.signature().output());
      return new Report.Known(
          Outcome.of(output), List.copyOf(artifacts), List.copyOf(further), charge());
    } catch (RuntimeException | Error e) {
      if (Thrown.hostError(e).isPresent()) {
        return threw(e, false);
      }
      boolean large =
          e instanceof WritException known && known.code().equals(ErrorCode.LIMIT_EXCEEDED);
      String happened =
          effect.isWrite()
              ? "The write happened, so do not repeat it, but its result is unusable. "
              : "";
      return failed(
          large ? ErrorCode.LIMIT_EXCEEDED : ErrorCode.INVALID_OUTPUT,
          happened + describe(e),
          happened
              + (large ? "The result is too large." : "The result is not what the tool promises."),
          true);
    }
  }

  /** What follows from an exception that the tool did not mean to throw. */
  private Report threw(Throwable thrown, boolean interrupted) {
    // An outage is logged when a call first meets it, and not at each of its many dispatches.
    if (!interrupted && (effect.dispatches() == 1 || !Thrown.isOutage(thrown))) {
      log("Tool " + effect.tool(), thrown);
    }
    // A write that must not be repeated is in doubt, whatever went wrong.
    Optional<Report> blocked =
        effect.kind() == EffectKind.ONCE ? Optional.empty() : hostFailure(thrown, true);
    if (blocked.isPresent()) {
      return blocked.get();
    } else if (effect.isWrite() || interrupted || Thrown.isTransport(thrown)) {
      Report.Cause cause =
          interrupted
              ? Report.Cause.INTERRUPT
              : Thrown.isOutage(thrown) ? Report.Cause.OUTAGE : Report.Cause.FAULT;
      return new Report.Unknown(
          CallEvent.Loss.ENDED,
          cause,
          Thrown.retryAfter(thrown),
          "It threw " + describe(thrown),
          charge());
    }
    return failed(
        ErrorCode.TOOL_FAILED,
        effect.tool() + " threw " + describe(thrown),
        "The tool failed unexpectedly.",
        true);
  }

  private Optional<Report> hostFailure(Throwable thrown, boolean mayHaveChanged) {
    return Thrown.hostError(thrown)
        .map(error -> Thrown.hostFailure("tool " + effect.tool(), error))
        .or(() -> Optional.ofNullable(missingSecret))
        .map(why -> new Report.Blocked(runSecrets.masker().mask(why), mayHaveChanged));
  }

  private Report failed(ErrorCode code, String message, String told, boolean happened) {
    return new Report.Known(
        Outcome.failed(new Failure(code, mask(message)), mask(told), happened),
        List.of(),
        List.copyOf(further),
        charge());
  }

  void log(String code, Throwable thrown) {
    LogContext.thrown(run, code, thrown, runSecrets.masker());
  }

  @Override
  public String secret(Secret reference) {
    try {
      return super.secret(reference);
    } catch (ToolException e) {
      missingSecret = e.code().equals(ErrorCode.SECRET_MISSING) ? e.failure() : missingSecret;
      throw e;
    }
  }

  String describe(Throwable thrown) {
    return runSecrets.masker().mask(Thrown.describe(thrown));
  }

  private synchronized Charge charge() {
    return artifacts.isEmpty()
        ? charge
        : charge.with(
            Budget.ARTIFACT_BYTES,
            BigDecimal.valueOf(artifacts.stream().mapToLong(ArtifactValue::size).sum()),
            false);
  }

  @Override
  public synchronized void charge(String counter, BigDecimal amount) {
    name(counter, amount, false);
  }

  @Override
  public synchronized void estimate(String counter, BigDecimal amount) {
    name(counter, amount, true);
  }

  private void name(String counter, BigDecimal amount, boolean guess) {
    if (!Charge.isReleasable(counter)
        || counter.equals(Budget.TIME)
        || counter.equals(Budget.STEPS)) {
      throw new WritException(ErrorCode.INVALID_USE, "Writ counts " + counter + " itself.");
    }
    charge = charge.with(counter, amount, guess);
  }

  @Override
  public void progress(String text) {
    progress.add(text);
  }

  <I> Optional<Reconciliation> lookUp(ToolValue<I> tool) throws Exception {
    runSecrets.load(AuthorityValue.of(run, run.ceiling()));
    Optional<Reconciliation> finding =
        Objects.requireNonNullElse(
            requireNonNull(tool.hook()).handle(tool.decodeUnchanged(effect.input()), this),
            Optional.empty());
    return finding.map(runSecrets.masker()::mask);
  }

  @Override
  public String step() {
    return effect.step();
  }

  @Override
  public String idempotencyKey() {
    return effect.idempotencyKey();
  }

  @Override
  public Optional<Sealer> sealer() {
    return store instanceof EncryptedStore encrypted
        ? Optional.of(encrypted.sealer())
        : Optional.empty();
  }

  @Override
  public int maxResultBytes() {
    return limits.payloadBytes();
  }

  @Override
  public InputStream openArtifact(String digest) {
    if (!readable.contains(digest)) {
      throw ToolException.notApplied(
              "This run has neither stored nor been given the artifact "
                  + Names.brief(digest)
                  + ".")
          .withCode(ErrorCode.NOT_FOUND);
    }
    try {
      return store.artifacts().open(run.tenant(), digest);
    } catch (WritException e) {
      throw e.code().equals(ErrorCode.NOT_FOUND)
          ? ToolException.notApplied(e.failure().message()).withCode(e.code())
          : e;
    }
  }

  @Override
  public Attachment attach(String name, String mediaType, InputStream content) {
    ArtifactValue stored = store(name, content);
    return new Attachment(stored.digest(), stored.name(), mediaType, stored.size());
  }

  @Override
  public String artifact(String name, InputStream content) {
    return store(name, content).digest();
  }

  private ArtifactValue store(String name, InputStream content) {
    HashingStream counted = new HashingStream(runSecrets.masker().mask(content));
    String digest = store.artifacts().put(run.tenant(), counted);
    if (!digest.equals(counted.digest())) {
      throw new WritException(
          ErrorCode.STORE_CORRUPT,
          "The artifact store gave "
              + digest
              + " for bytes whose digest is "
              + counted.digest()
              + ".");
    }
    ArtifactValue stored =
        new ArtifactValue(
            digest, runSecrets.masker().mask(name), counted.size(), step(), List.of());
    artifacts.add(stored);
    return stored;
  }
}
