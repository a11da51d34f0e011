package dev.writ.tool;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.internal.Core;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.run.Reconciliation;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Something that touches the world. Every call is validated, authorised and journaled before the
 * tool's code sees it. Immutable: each setting returns a copy. Its code must be thread-safe.
 *
 * <p>The code returns anything that {@link Json#from} converts. It reports a known failure with a
 * {@link ToolException}. <b>Any other exception from a write leaves its outcome unknown</b>, and
 * the {@link EffectKind} decides what follows. A model is told the message of a {@code
 * ToolException}, and of no other. On a timeout or a cancel its thread is interrupted.
 *
 * <p>A run pins the tool's kind, schemas, actions and version. It goes on after an additive change,
 * such as a new optional field. After any other it needs the {@linkplain Component#previous
 * previous} tool, and is blocked without it.
 *
 * @param <I> the input, usually a record. Its components and Jakarta constraints are the schema.
 */
@ImplementedByWrit
public interface Tool<I> extends Component {
  /** A tool that changes nothing. */
  static <I> Tool<I> read(String name, Class<I> input, Action<I> action) {
    return of(name, EffectKind.READ, input, (in, call) -> action.apply(in));
  }

  /** A write whose repetition leaves the same end state. */
  static <I> Tool<I> idempotent(String name, Class<I> input, Action<I> action) {
    return of(name, EffectKind.IDEMPOTENT, input, (in, call) -> action.apply(in));
  }

  /** A write whose receiver deduplicates on {@link ToolCall#idempotencyKey}, which it must send. */
  static <I> Tool<I> keyed(String name, Class<I> input, Handler<I, ?> handler) {
    return of(name, EffectKind.KEYED, input, handler);
  }

  /** A write that must not be repeated. Choose this when unsure. */
  static <I> Tool<I> once(String name, Class<I> input, Action<I> action) {
    return once(name, input, (in, call) -> action.apply(in));
  }

  /** A write that must not be repeated, with access to its call. */
  static <I> Tool<I> once(String name, Class<I> input, Handler<I, ?> handler) {
    return of(name, EffectKind.ONCE, input, handler);
  }

  /**
   * A tool of any kind. A name has letters, digits and {@code _ - . /}, starts with a letter, and
   * may have one {@code prefix:}.
   */
  static <I> Tool<I> of(String name, EffectKind kind, Class<I> input, Handler<I, ?> handler) {
    return Core.get(Core.Runtimes.class).tool(name, kind, input, null, handler);
  }

  /** A tool whose input is described by a JSON Schema instead of a Java type. */
  static Tool<JsonValue> of(
      String name, EffectKind kind, JsonValue schema, Handler<JsonValue, ?> handler) {
    return Core.get(Core.Runtimes.class).tool(name, kind, JsonValue.class, schema, handler);
  }

  /** The name that manifests and rules use. */
  String name();

  /** Checks results, reconciled ones too, against the type's schema. By default any is accepted. */
  Tool<I> returns(Class<?> type);

  /** Checks results against a JSON Schema. */
  Tool<I> returns(JsonValue schema);

  /** Says what the tool does, for the models that may call it. */
  Tool<I> description(String text);

  /**
   * Names what a write is about, such as an order's number. Within a run, a later call with the
   * same key is not sent. With the same arguments it gets the first one's result. With others it
   * fails with {@code business_key_used}, and says what the first one did. A parent and its child
   * runs share their keys, and a call whose key one of the others has used always fails so.
   *
   * <p>Keys are compared in Unicode's normal form C. If a deploy changes how they are spelt, only
   * calls with the same arguments still match, so change the {@link #version} too.
   */
  Tool<I> businessKey(Function<? super I, String> key);

  /**
   * Takes an exception of this class as {@link ToolException#notApplied}: the call fails, is not in
   * doubt, and <b>a model is told the exception's message</b>. Name only one that is thrown before
   * anything has changed.
   */
  Tool<I> notAppliedOn(Class<? extends Exception> type);

  /**
   * Reserves an amount of a budget's counter before each dispatch. The amount is then charged,
   * unless the tool {@linkplain ToolCall#charge names another} or nothing happened.
   */
  Tool<I> spends(String counter, Function<? super I, BigDecimal> reservation);

  /** Gives each call a kind of its own, for a tool whose declared kind is only the strictest. */
  Tool<I> kindOf(Function<? super I, EffectKind> kind);

  /** Adds secrets that the tool may {@linkplain ToolCall#secret ask for}. */
  default Tool<I> secrets(Secret... secrets) {
    List<Secret> fixed = List.of(secrets);
    return secrets(with -> fixed);
  }

  /**
   * Adds the secrets that a step names in its input. The function gets the step's {@code with} as
   * the manifest wrote it, or JSON's null if the step is an agent or Java code. So neither data nor
   * a model can name a secret.
   */
  Tool<I> secrets(Function<JsonValue, List<Secret>> inInput);

  /** Sets a version. Change it when unfinished runs must not continue with the new code. */
  Tool<I> version(String version);

  /** Sets the tags that {@code action:} rules match. */
  Tool<I> actions(String... tags);

  /** Bounds each dispatch and each look-up. The default is ten minutes. */
  Tool<I> timeout(Duration timeout);

  /**
   * Bounds how often a call is sent before it fails or is held in doubt, <b>in an outage too</b>.
   * Such a call also gives up if its receiver asks for a wait of over a minute. By default a call
   * waits out an outage, and is otherwise sent at most three times.
   *
   * <p>Closing the runtime, a restart, a failure of the store and a run that is blocked use up no
   * dispatch.
   */
  Tool<I> maxDispatches(int dispatches);

  /** Asks a person before each call whose input matches. A predicate that throws denies. */
  Tool<I> askWhen(Predicate<? super I> condition);

  /** Like {@link #askWhen(Predicate)}, and refuses the call if nobody answers in time. */
  Tool<I> askWhen(Predicate<? super I> condition, Duration expires);

  /** Like {@link #askWhen(Predicate)}, and tells the approver why. */
  Tool<I> askWhen(Predicate<? super I> condition, String because);

  /** Like {@link #askWhen(Predicate, Duration)}, and tells the approver why. */
  Tool<I> askWhen(Predicate<? super I> condition, String because, Duration expires);

  /**
   * Asks a person before each call with a value at this path that is not in the trust set, as
   * {@link dev.writ.annotation.Trusted} does on a record.
   *
   * @param path such as {@code input.payments.*.account}, where {@code *} is every item or member
   */
  Tool<I> traces(String path, String set);

  /**
   * Adds the values at this path of each result to the trust set, as {@link
   * dev.writ.annotation.Vouches} does on a record.
   *
   * @param path such as {@code output.*.email}
   */
  Tool<I> vouches(String path, String set);

  /**
   * Sets the hook that finds out whether a write with an unknown outcome happened. It must change
   * nothing, and returns empty or throws if it cannot tell. {@code applied} is believed at once,
   * and {@code notApplied} only after the {@link #settleTime}.
   *
   * <p>A hook that meets an outage is asked again by a timer, for a day.
   */
  Tool<I> lookUp(Handler<I, Optional<Reconciliation>> hook);

  /**
   * Says that a call begins work which goes on elsewhere, and names the registered tool that stops
   * it. If a step is cancelled or times out, and its run does not succeed, the run's own
   * compensation stops the work of that step's last call to this tool.
   *
   * @param member of this tool's result, such as a job's id. It is the only member of the other
   *     tool's input. A result without it needs no stop.
   */
  Tool<I> stopWith(String tool, String member);

  /**
   * Sets how long a request can still take effect after the tool's code has thrown, or after its
   * process has died. Until then the {@linkplain #lookUp hook's} {@code notApplied} is not
   * believed, and the hook is asked again when the time is up. The default is the {@link #timeout}.
   * Zero is right only if nothing can be on its way, as with a local file.
   *
   * <p>After a kill it counts from the restart, or from the end of the dispatch's timeout if that
   * is earlier. A run that was cancelled keeps the timer.
   */
  Tool<I> settleTime(Duration time);

  /** Sets what a dry run takes as the result. The default is a sample made from the schema. */
  Tool<I> simulate(Action<I> simulation);

  /** Sets how to fetch the description and input schema, for a tool that lives elsewhere. */
  Tool<I> discovery(Discovery discovery);

  /** Sets how the input's names become real resources, for a tool that needs grants. */
  Tool<I> resolver(Resolver<I> resolver);

  @Override
  default void addTo(Registry registry) {
    registry.add(this);
  }

  /**
   * Code that needs only the input.
   *
   * @param <I> the input
   */
  @FunctionalInterface
  interface Action<I> {
    /** Does the work and returns its result. */
    @Nullable Object apply(I input) throws Exception;
  }

  /**
   * Code that needs the input and its call.
   *
   * @param <I> the input
   * @param <R> the result
   */
  @FunctionalInterface
  interface Handler<I, R> {
    /** Does the work and returns its result. */
    @Nullable R handle(I input, ToolCall call) throws Exception;
  }
}
