package dev.writ.core.tool;

import static java.util.Objects.requireNonNull;

import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Resolver;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A tool: what runs pin about it, and its code. */
public record ToolValue<I>(
    Signature signature,
    InputType<I> input,
    Tool.Handler<I, ?> handler,
    Duration limit,
    List<Ask<I>> asks,
    Tool.@Nullable Handler<I, Optional<Reconciliation>> hook,
    Tool.@Nullable Action<I> simulation,
    @Nullable Resolver<I> resolver)
    implements Tool<I> {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);
  private static final Duration LONGEST = Duration.ofDays(3650);

  /** One {@code askWhen} condition. */
  public record Ask<I>(Predicate<? super I> condition, @Nullable Duration expires) {}

  public static <I> ToolValue<I> of(
      String name,
      EffectKind kind,
      Class<I> type,
      @Nullable JsonValue schema,
      Tool.Handler<I, ?> handler) {
    InputType<I> input = InputType.of(type, schema);
    Signature signature =
        new Signature(
            Catalog.checkName(name),
            requireNonNull(kind, "kind"),
            "",
            input.schema(),
            Schema.trusted(JsonObject.EMPTY),
            List.of(),
            false,
            List.of());
    return new ToolValue<>(
        signature,
        input,
        requireNonNull(handler, "handler"),
        DEFAULT_TIMEOUT,
        List.of(),
        null,
        null,
        null);
  }

  @Override
  public String name() {
    return signature.name();
  }

  public I decode(JsonValue value) {
    return input.decode(name(), value);
  }

  @Override
  public Tool<I> returns(JsonValue schema) {
    return pinned(signature.version(), Schema.of(schema), signature.actions(), asks);
  }

  @Override
  public Tool<I> version(String version) {
    return pinned(
        requireNonNull(version, "version"), signature.output(), signature.actions(), asks);
  }

  @Override
  public Tool<I> actions(String... tags) {
    return pinned(
        signature.version(),
        signature.output(),
        Arrays.stream(tags).map(Catalog::checkName).sorted().distinct().toList(),
        asks);
  }

  @Override
  public Tool<I> askWhen(Predicate<? super I> condition) {
    return asking(new Ask<>(requireNonNull(condition, "condition"), null));
  }

  @Override
  public Tool<I> askWhen(Predicate<? super I> condition, Duration expires) {
    return asking(new Ask<>(requireNonNull(condition, "condition"), positive("expiry", expires)));
  }

  @Override
  public Tool<I> timeout(Duration timeout) {
    return new ToolValue<>(
        signature, input, handler, positive("timeout", timeout), asks, hook, simulation, resolver);
  }

  @Override
  public Tool<I> lookUp(Tool.Handler<I, Optional<Reconciliation>> lookUp) {
    if (signature.kind() == EffectKind.READ) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Tool " + name() + " is a read, which is never in doubt. Remove its look-up hook.");
    }
    return new ToolValue<>(
        signature,
        input,
        handler,
        limit,
        asks,
        requireNonNull(lookUp, "hook"),
        simulation,
        resolver);
  }

  @Override
  public Tool<I> simulate(Tool.Action<I> action) {
    return new ToolValue<>(
        signature,
        input,
        handler,
        limit,
        asks,
        hook,
        requireNonNull(action, "simulation"),
        resolver);
  }

  @Override
  public Tool<I> resolver(Resolver<I> names) {
    return new ToolValue<>(
        signature,
        input,
        handler,
        limit,
        asks,
        hook,
        simulation,
        requireNonNull(names, "resolver"));
  }

  private Tool<I> asking(Ask<I> ask) {
    return pinned(
        signature.version(),
        signature.output(),
        signature.actions(),
        Stream.concat(asks.stream(), Stream.of(ask)).toList());
  }

  private Tool<I> pinned(
      String version, Schema output, List<String> actions, List<Ask<I>> conditions) {
    Signature changed =
        new Signature(
            name(),
            signature.kind(),
            version,
            signature.input(),
            output,
            actions,
            !conditions.isEmpty(),
            List.of());
    return new ToolValue<>(changed, input, handler, limit, conditions, hook, simulation, resolver);
  }

  private Duration positive(String what, Duration duration) {
    if (duration.isNegative() || duration.isZero() || duration.compareTo(LONGEST) > 0) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The "
              + what
              + " of tool "
              + name()
              + " must be positive and at most ten years, not "
              + duration
              + ".");
    }
    return duration;
  }

  @Override
  public String toString() {
    return "tool " + name();
  }
}
