package dev.writ.core.tool;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.writ.core.event.Charge;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.json.AddedMembers;
import dev.writ.core.json.Change;
import dev.writ.core.json.Lists;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.PolicyNames;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Tracing;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.run.Reconciliation;
import dev.writ.tool.Discovery;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Resolver;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tool: what runs pin about it, and its code. Its fields change only in a copy that nobody has
 * seen.
 */
public final class ToolValue<I> implements Tool<I>, Cloneable {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);

  /**
   * How often a call is sent if its tool sets no bound. An outage, a restart and a failure of the
   * store do not count.
   */
  public static final int DEFAULT_DISPATCHES = 3;

  private static final Duration LONGEST = Duration.ofDays(3650);

  private final String name;
  private final EffectKind kind;
  private final InputType<I> input;
  private Tool.Handler<I, ?> handler;
  private Schema output = Schema.trusted(JsonObject.EMPTY);
  private AddedMembers added = AddedMembers.NONE;
  private String version = "";
  private String description = "";
  private String model = "";
  private List<String> actions = List.of();
  private Duration limit = DEFAULT_TIMEOUT;
  private @Nullable Duration settleTime;
  private @Nullable Integer maxDispatches;
  private List<Ask<I>> asks = List.of();
  private List<Spend<I>> spends = List.of();
  private List<Function<JsonValue, List<Secret>>> secrets = List.of();
  private Tool.@Nullable Handler<I, Optional<Reconciliation>> hook;
  private Tool.@Nullable Action<I> simulation;
  private @Nullable Resolver<I> resolver;
  private @Nullable Discovery discovery;
  private @Nullable Stop stop;
  private Tracing tracing = Tracing.NONE;
  private @Nullable Function<? super I, String> businessKey;
  private @Nullable Function<? super I, EffectKind> kindOf;

  /** One {@code askWhen} condition. */
  public record Ask<I>(
      Predicate<? super I> condition, String because, @Nullable Duration expires) {}

  /** The tool that stops what a call began, and the member of the result that it takes. */
  public record Stop(String tool, String member) {}

  private record Spend<I>(String counter, Function<? super I, BigDecimal> reservation) {}

  ToolValue(String name, EffectKind kind, InputType<I> input, Tool.Handler<I, ?> handler) {
    this.name = name;
    this.kind = requireNonNull(kind, "kind");
    this.input = input;
    this.handler = requireNonNull(handler, "handler");
  }

  public static <I> ToolValue<I> of(
      String name,
      EffectKind kind,
      Class<I> type,
      @Nullable JsonValue schema,
      Tool.Handler<I, ?> handler) {
    ToolValue<I> tool =
        new ToolValue<>(Catalog.checkName(name), kind, InputType.of(type, schema), handler);
    return tool.marked(Marks.ofInput(type));
  }

  /**
   * One of Writ's own, whose name and schemas need no check. The model's id is empty for any other
   * tool.
   */
  public static ToolValue<JsonValue> builtIn(
      String name,
      EffectKind kind,
      String model,
      JsonValue input,
      JsonValue output,
      Tool.Handler<JsonValue, ?> handler) {
    ToolValue<JsonValue> tool = new ToolValue<>(name, kind, InputType.trusted(input), handler);
    tool.model = model;
    tool.output = Schema.trusted(output);
    return tool;
  }

  @SuppressWarnings("unchecked") // A clone has its original's type.
  private ToolValue<I> copy(Consumer<ToolValue<I>> change) {
    try {
      ToolValue<I> copy = (ToolValue<I>) super.clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  private static <T> List<T> plus(List<T> items, T item) {
    return Stream.concat(items.stream(), Stream.of(item)).toList();
  }

  @Override
  public String name() {
    return name;
  }

  public Signature signature() {
    Set<String> counters = Set.copyOf(Lists.map(spends, Spend::counter));
    Signature.About about =
        new Signature.About(description, model, counters, null, null, null, tracing);
    return new Signature(
        name, kind, version, input.schema(), output, actions, !asks.isEmpty(), List.of(), about);
  }

  /** This tool for a run that pinned that input, which may lack members that it has now. */
  ToolValue<I> pinnedTo(Schema pinned) {
    AddedMembers since = AddedMembers.between(pinned, input.schema());
    return since.equals(added) ? this : copy(tool -> tool.added = since);
  }

  /**
   * A caller's arguments as it would have written them when its run began: without the members
   * added since, unless it sets one to something else than null or its default.
   */
  public JsonValue asPinned(JsonValue given) {
    JsonValue set = added.withoutNulls(given);
    JsonValue bare = added.without(set, JsonNull.NULL);
    try {
      return bare.equals(set) || Json.from(decode(bare)).equals(given) ? bare : set;
    } catch (WritException e) {
      // The gate refuses these arguments, and says why.
      return set;
    }
  }

  /** The JSON of a value that was made from these arguments. It gains no newly added member. */
  public JsonValue encode(@Nullable I value, JsonValue source) {
    return added.without(Json.from(value), source);
  }

  /**
   * The arguments as the tool's type takes them. Its constructor may fill in or tidy values.
   *
   * @throws FailureException {@code invalid_input}
   */
  public JsonValue normalise(JsonValue given) {
    return encode(input.decode("The input of " + name, given), given);
  }

  /** A new Java value from arguments that have been normalised. */
  public I decode(JsonValue normalised) {
    return input.restore("The input of " + name, normalised);
  }

  /**
   * Like {@link #decode}, and makes sure that the value is the one that rules, the approver and the
   * journal saw.
   *
   * @throws FailureException {@code invalid_input}
   */
  public I decodeUnchanged(JsonValue normalised) {
    I value = decode(normalised);
    Optional<Change> change = Change.between("input", normalised, encode(value, normalised));
    if (change.isPresent()) {
      throw new FailureException(
          new Failure(
              ErrorCode.INVALID_INPUT,
              "The call to %s was not made: its %s changes each time a %s is made from it, so the tool would not get what was authorised. A constructor may fill in or tidy a value, and must then leave it as it is. Compute the rest in the tool."
                  .formatted(name, change.get().path(), input.type().getSimpleName())),
          "The call was not made, because the tool cannot take these arguments.",
          null);
    }
    return value;
  }

  public Tool.Handler<I, ?> handler() {
    return handler;
  }

  @Override
  public Tool<I> notAppliedOn(Class<? extends Exception> type) {
    return withHandler(Thrown.notAppliedOn(type, handler));
  }

  public ToolValue<I> withHandler(Tool.Handler<I, ?> other) {
    return copy(tool -> tool.handler = other);
  }

  /** This tool with other code, and without the hook, the secrets and the bounds of its own. */
  public ToolValue<I> detached(Tool.Handler<I, ?> other) {
    ToolValue<I> tool = withHandler(other);
    tool.hook = null;
    tool.secrets = List.of();
    tool.maxDispatches = null;
    tool.limit = DEFAULT_TIMEOUT;
    return tool;
  }

  public Duration limit() {
    return limit;
  }

  public Duration settleTime() {
    return settleTime == null ? limit : settleTime;
  }

  @Override
  public Tool<I> settleTime(Duration time) {
    Duration checked = time.isZero() ? time : positive("settle time", time);
    return writeOnly("a settle time").copy(tool -> tool.settleTime = checked);
  }

  /** How often one call can be sent with nobody asked, when nothing goes wrong around its run. */
  public int mostDispatches() {
    return kind == EffectKind.ONCE && hook == null && kindOf == null
        ? 1
        : requireNonNullElse(maxDispatches, DEFAULT_DISPATCHES);
  }

  /** Null unless the tool sets a bound. */
  public @Nullable Integer maxDispatches() {
    return maxDispatches;
  }

  @Override
  public Tool<I> maxDispatches(int dispatches) {
    if (dispatches < 1) {
      throw misuse("The maxDispatches of tool %s must be at least 1, not %s.", name, dispatches);
    }
    return copy(tool -> tool.maxDispatches = dispatches);
  }

  public List<Ask<I>> asks() {
    return asks;
  }

  public Tool.@Nullable Handler<I, Optional<Reconciliation>> hook() {
    return hook;
  }

  public Tool.@Nullable Action<I> simulation() {
    return simulation;
  }

  public @Nullable Resolver<I> resolver() {
    return resolver;
  }

  public @Nullable Discovery discovery() {
    return discovery;
  }

  @Override
  public Tool<I> discovery(Discovery fetch) {
    return copy(tool -> tool.discovery = requireNonNull(fetch, "discovery"));
  }

  /** The secrets that it may ask for, given a step's input as written. */
  public List<Secret> secretsFor(JsonValue with) {
    try {
      return secrets.isEmpty()
          ? List.of()
          : secrets.stream().flatMap(finder -> finder.apply(with).stream()).distinct().toList();
    } catch (WritException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new WritException(
          ErrorCode.SECRET_MISSING,
          "The secrets of " + name + " cannot be listed: " + Thrown.describe(e),
          e);
    }
  }

  /** The business key of a call, or the empty string. */
  public String businessKeyOf(JsonValue value) {
    return businessKey == null
        ? ""
        : requireNonNull(businessKey.apply(decode(value)), "The business key is null");
  }

  /** The kind of a call, if it differs from the declared one. */
  public @Nullable EffectKind kindOfCall(JsonValue value) {
    EffectKind own = kindOf == null ? kind : kindOf.apply(decode(value));
    return own == kind ? null : requireNonNull(own, "The kind is null");
  }

  /** What a dispatch reserves. */
  public Charge reservation(JsonValue value) {
    String calls = model.isEmpty() ? Budget.TOOL_CALLS : Budget.MODEL_CALLS;
    Charge charge = Charge.NOTHING.with(calls, BigDecimal.ONE, false);
    I decoded = spends.isEmpty() ? null : decode(value);
    for (Spend<I> spend : spends) {
      charge =
          charge.with(spend.counter(), spend.reservation().apply(requireNonNull(decoded)), false);
    }
    return charge;
  }

  @Override
  public Tool<I> returns(Class<?> type) {
    return copy(tool -> tool.output = Schema.of(Json.schema(type))).marked(Marks.ofResult(type));
  }

  @Override
  public Tool<I> traces(String path, String set) {
    return marked(new Tracing(List.of(Tracing.Marked.of(path, "input", set)), List.of()));
  }

  @Override
  public Tool<I> vouches(String path, String set) {
    return marked(new Tracing(List.of(), List.of(Tracing.Marked.of(path, "output", set))));
  }

  ToolValue<I> marked(Tracing more) {
    if (more.equals(Tracing.NONE)) {
      return this;
    }
    ToolValue<I> marked = copy(tool -> tool.tracing = tracing.plus(more));
    PolicyNames.checkTracing(marked.signature());
    return marked;
  }

  @Override
  public Tool<I> returns(JsonValue schema) {
    return copy(tool -> tool.output = Schema.of(schema));
  }

  @Override
  public Tool<I> description(String text) {
    return copy(tool -> tool.description = requireNonNull(text, "description"));
  }

  @Override
  public Tool<I> version(String next) {
    return copy(tool -> tool.version = requireNonNull(next, "version"));
  }

  @Override
  public Tool<I> actions(String... tags) {
    List<String> checked = Arrays.stream(tags).map(Catalog::checkName).sorted().distinct().toList();
    return copy(tool -> tool.actions = checked);
  }

  @Override
  public Tool<I> askWhen(Predicate<? super I> condition) {
    return asking(condition, "", null);
  }

  @Override
  public Tool<I> askWhen(Predicate<? super I> condition, Duration expires) {
    return askWhen(condition, "", expires);
  }

  @Override
  public Tool<I> askWhen(Predicate<? super I> condition, String because) {
    return asking(condition, because, null);
  }

  @Override
  public Tool<I> askWhen(Predicate<? super I> condition, String because, Duration expires) {
    return asking(condition, because, positive("expiry", expires));
  }

  @Override
  public Tool<I> timeout(Duration timeout) {
    return copy(tool -> tool.limit = positive("timeout", timeout));
  }

  @Override
  public Tool<I> simulate(Tool.Action<I> action) {
    return copy(tool -> tool.simulation = requireNonNull(action, "simulation"));
  }

  @Override
  public Tool<I> resolver(Resolver<I> names) {
    return copy(tool -> tool.resolver = requireNonNull(names, "resolver"));
  }

  @Override
  public Tool<I> kindOf(Function<? super I, EffectKind> each) {
    return writeOnly("a kind for each call")
        .copy(tool -> tool.kindOf = requireNonNull(each, "kind"));
  }

  @Override
  public Tool<I> lookUp(Tool.Handler<I, Optional<Reconciliation>> lookUp) {
    return writeOnly("a look-up hook").copy(tool -> tool.hook = requireNonNull(lookUp, "hook"));
  }

  public @Nullable Stop stop() {
    return stop;
  }

  @Override
  public Tool<I> stopWith(String other, String member) {
    Stop given = new Stop(Catalog.checkName(other), requireNonNull(member, "member"));
    return writeOnly("a tool that stops it").copy(tool -> tool.stop = given);
  }

  @Override
  public Tool<I> businessKey(Function<? super I, String> key) {
    return writeOnly("a business key").copy(tool -> tool.businessKey = requireNonNull(key, "key"));
  }

  @Override
  public Tool<I> secrets(Function<JsonValue, List<Secret>> inInput) {
    return copy(tool -> tool.secrets = plus(secrets, requireNonNull(inInput, "secrets")));
  }

  @Override
  public Tool<I> spends(String counter, Function<? super I, BigDecimal> reservation) {
    if (Set.of(Budget.TIME, Budget.STEPS, Budget.TOOL_CALLS, Budget.MODEL_CALLS)
        .contains(counter)) {
      throw misuse(
          "Writ counts %s itself. Give the counter of tool %s another name.", counter, name);
    }
    Spend<I> spend =
        new Spend<>(Catalog.checkName(counter), requireNonNull(reservation, "reservation"));
    return copy(tool -> tool.spends = plus(spends, spend));
  }

  private Tool<I> asking(
      Predicate<? super I> condition, String because, @Nullable Duration expires) {
    return copy(
        tool ->
            tool.asks =
                plus(
                    asks,
                    new Ask<>(requireNonNull(condition, "condition"), because.strip(), expires)));
  }

  private ToolValue<I> writeOnly(String setting) {
    if (kind == EffectKind.READ) {
      throw misuse("Tool %s is a read, and only a write can have %s.", name, setting);
    }
    return this;
  }

  private Duration positive(String what, Duration duration) {
    if (duration.isNegative() || duration.isZero() || duration.compareTo(LONGEST) > 0) {
      throw misuse(
          "The %s of %s must be positive and at most ten years, not %s.", what, name, duration);
    }
    return duration;
  }

  @Override
  public String toString() {
    return "tool " + name;
  }

  /** Why a limit on money could not be held to: the tool is a model that reserves none. */
  public Optional<Failure> unpriced(Behaviour behaviour) {
    return PriceList.lackedBy(this, behaviour);
  }
}
