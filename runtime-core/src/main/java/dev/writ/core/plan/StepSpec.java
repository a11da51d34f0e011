package dev.writ.core.plan;

import dev.writ.core.document.Names;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Template;
import dev.writ.core.json.Schema;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One compiled step. If it repeats, {@code with}, {@code timeout}, {@code output}, {@code retry}
 * and {@code compensate} are for each pass, and the rest is for the whole step.
 *
 * @param written its {@code with} as the manifest has it
 * @param with for {@code assert}, renders to an object with {@code that} and perhaps {@code
 *     message}
 * @param continues whether the run goes on if it fails
 * @param compensate its inverse: a spec with the same id, and only its own uses and input
 * @param remember what it writes to working memory, by key
 * @param flow the sub-flow that it uses
 */
public record StepSpec(
    String id,
    String uses,
    List<String> needs,
    JsonValue written,
    Template with,
    @Nullable Expression when,
    @Nullable Duration timeout,
    @Nullable Schema output,
    Join join,
    boolean continues,
    @Nullable Each each,
    @Nullable Loop loop,
    @Nullable Route route,
    @Nullable Retry retry,
    @Nullable StepSpec compensate,
    Map<String, Template> remember,
    List<String> verify,
    @Nullable PlanValue flow) {
  /** The built-in step whose output is its input. */
  public static final String VALUE = "value";

  /** The built-in step that fails unless its condition holds. */
  public static final String ASSERT = "assert";

  /** The built-in step that waits {@code for} a duration or {@code until} an instant. */
  public static final String SLEEP = "sleep";

  /** The built-in step that waits for an answer. */
  public static final String SIGNAL = "signal";

  /** What a step with a {@code route} uses, although its manifest does not say so. */
  public static final String ROUTE = "route";

  public static final Set<String> BUILT_IN = Set.of(VALUE, ASSERT, SLEEP, SIGNAL, ROUTE);

  static final String FLOW = "flow:";

  /** The only step of an observed run, and what it uses. */
  public static final String OBSERVED = "writ.observed";

  private static final String VERIFY = "writ.verify";

  /**
   * The step that verifies a run at its end. It joins the run then, and only if there is something
   * to check.
   */
  public static final StepSpec FINAL =
      of(
          new Stored(Json.object().with("id", VERIFY).with("uses", VERIFY)),
          name -> {
            throw Stored.damaged("its last step uses a flow");
          });

  /** How a step's needs must have ended for it to run. */
  public enum Join {
    ALL,
    ANY,
    ALWAYS
  }

  /** Whether the run goes on after the step has failed. */
  enum OnFailure {
    STOP,
    CONTINUE
  }

  /**
   * A {@code foreach} or a {@code matrix}.
   *
   * @param items renders to the list or, for a matrix, to the object of its axes
   */
  public record Each(Template items, boolean matrix, int maxItems) {}

  /** A {@code loop}. */
  public record Loop(Expression condition, int max, @Nullable Template initial) {}

  /**
   * A {@code route}.
   *
   * @param cases the destinations, by the selector's text
   * @param otherwise null if there is no default
   */
  public record Route(
      Expression on, Map<String, List<String>> cases, @Nullable List<String> otherwise) {}

  /**
   * A {@code retry}.
   *
   * @param attempts in all, with the first
   */
  public record Retry(int attempts, Duration backoff, Duration maxBackoff) {
    static final Duration BACKOFF = Duration.ofSeconds(1);

    static Duration presetMax(Duration backoff) {
      return Collections.max(List.of(Duration.ofMinutes(1), backoff));
    }
  }

  /** Returns the name of a signal, or throws {@code invalid_input} if it cannot be one. */
  public static String signalName(String name) {
    if (!name.matches("(?!writ\\.)[A-Za-z0-9][A-Za-z0-9_.-]{0,127}")) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "A signal's name has 1 to 128 ASCII letters, digits and _ . -, and does not start with 'writ.'. Found '%s'."
              .formatted(Names.brief(name)));
    }
    return name;
  }

  public boolean isFinal() {
    return id.equals(VERIFY);
  }

  /**
   * What the manifest says about this step's calls to a tool: nothing, if code or a model makes
   * them.
   */
  public JsonValue writtenFor(String tool) {
    return uses.equals(tool) ? written : JsonNull.NULL;
  }

  /** The most times that it can start: every attempt of every pass. */
  long starts() {
    long passes = each != null ? each.maxItems() : loop != null ? loop.max() : 1;
    return retry == null ? passes : passes * retry.attempts();
  }

  /** The name in {@code flow:NAME}. */
  static Optional<String> flowName(String uses) {
    return uses.startsWith(FLOW) ? Optional.of(uses.substring(FLOW.length())) : Optional.empty();
  }

  /** From the normal form that {@link StepReader} gives, and the sub-flows that it can name. */
  static StepSpec of(Stored step, Function<String, PlanValue> flows) {
    String id = step.text("id");
    String uses = step.has("route") ? ROUTE : step.text("uses");
    JsonValue with = step.json().find("with").orElse(JsonObject.EMPTY);
    if (uses.equals(ASSERT)) {
      with = with.asObject().with("that", "${{ " + new Stored(with).text("that") + " }}");
    }
    return new StepSpec(
        id,
        uses,
        step.texts("needs"),
        with,
        template(with),
        step.orNull("when", StepSpec::expression),
        step.duration("timeout").orElse(null),
        step.orNull("output", Schema::trusted),
        step.choice("join", Join.ALL),
        step.choice("onFailure", OnFailure.STOP) == OnFailure.CONTINUE,
        step.part("foreach").or(() -> step.part("matrix")).map(StepSpec::readEach).orElse(null),
        step.part("loop").map(StepSpec::readLoop).orElse(null),
        step.part("route").map(StepSpec::readRoute).orElse(null),
        step.part("retry").map(StepSpec::readRetry).orElse(null),
        step.orNull("compensate", undo -> of(new Stored(undo.asObject().with("id", id)), flows)),
        step.each("remember", StepSpec::template),
        step.texts("verify"),
        flowName(uses).map(flows).orElse(null));
  }

  private static Each readEach(Stored each) {
    boolean matrix = each.has("axes");
    Template items = template(each.get(matrix ? "axes" : "items"));
    return new Each(items, matrix, each.count("maxItems"));
  }

  private static Loop readLoop(Stored loop) {
    Expression condition = expression(loop.get("while"));
    return new Loop(condition, loop.count("max"), loop.orNull("initial", StepSpec::template));
  }

  private static Route readRoute(Stored route) {
    return new Route(
        expression(route.get("on")),
        route.each("cases", Stored::textsOf),
        route.orNull("default", Stored::textsOf));
  }

  private static Retry readRetry(Stored retry) {
    Duration backoff = retry.duration("backoff").orElse(Retry.BACKOFF);
    Duration most = retry.duration("maxBackoff").orElse(Retry.presetMax(backoff));
    return new Retry(retry.count("attempts"), backoff, most);
  }

  static Template template(JsonValue value) {
    return Template.parse(value, Expression.MAX_NESTING);
  }

  private static Expression expression(JsonValue text) {
    return Expression.parse(text.asText(), Expression.MAX_NESTING);
  }
}
