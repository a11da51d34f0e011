package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Durations;
import dev.writ.core.document.Field;
import dev.writ.core.policy.PolicyReader;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Limits;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns a manifest into a plan, in two halves: check it and write its normal form, then build the
 * plan from that form alone. Restoring a stored plan is the second half, so the two cannot differ,
 * and a check added later cannot strand a stored run.
 *
 * <p>The normal form leaves defaults out, so a key added later changes no digest.
 */
@SuppressWarnings("JavaLangClash") // java.lang.Compiler was removed in Java 21.
public final class Compiler {
  static final int VERSION = 1;
  static final List<String> KEYS =
      List.of(
          "$schema",
          "writ",
          "name",
          "description",
          "inputs",
          "policy",
          "budget",
          "models",
          "agents",
          "concurrency",
          "steps",
          "outputs");

  static final List<String> COUNTERS =
      List.of(
          Budget.MODEL_CALLS,
          Budget.TURNS,
          Budget.TOOL_CALLS,
          Budget.INPUT_TOKENS,
          Budget.OUTPUT_TOKENS,
          Budget.TOKENS,
          Budget.MONEY,
          Budget.TIME,
          Budget.PROCESS_OUTPUT,
          Budget.ARTIFACT_BYTES,
          Budget.STEPS);

  private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_-]{0,127}");
  private static final Pattern NAME = Pattern.compile("\\P{Cc}{1,128}");

  private final Map<String, Signature> registered;
  private final Sections sections;
  private final Limits limits;
  private final Reads reads;
  private final SchemaChecker schemas = new SchemaChecker();

  private Compiler(Map<String, Signature> registered, Sections sections, Limits limits) {
    this.registered = registered;
    this.sections = sections;
    this.limits = limits;
    this.reads = new Reads(limits.nesting());
  }

  /**
   * Compiles a flow against the registered tools and Java steps.
   *
   * @throws WritException {@code invalid_manifest} or {@code limit_exceeded}, with every problem
   */
  public static PlanValue compile(
      FlowValue flow, Map<String, Signature> hosts, Sections sections, Limits limits) {
    Map<String, Signature> registered = new HashMap<>(hosts);
    flow.document().checkLimits(limits);
    JsonObject manifest =
        flow.document()
            .check(ErrorCode.INVALID_MANIFEST, new Compiler(registered, sections, limits)::read);
    Map<String, Signature> used = new HashMap<>();
    for (JsonValue step : manifest.get("steps").asList()) {
      String uses = step.asObject().get("uses").asText();
      if (!StepSpec.BUILT_IN.contains(uses)) {
        Signature signature = requireNonNull(registered.get(uses));
        used.put(uses, signature);
        signature
            .tools()
            .forEach(name -> used.put(name, requireNonNull(registered.get(name), name)));
      }
    }
    return new PlanValue(manifest, used);
  }

  /** Rebuilds a plan from its {@link Plan#toJson}, with no registry, limits or schema checks. */
  public static PlanValue restore(JsonObject stored) {
    Map<String, Signature> signatures = new HashMap<>();
    stored
        .get("signatures")
        .asObject()
        .members()
        .forEach((name, json) -> signatures.put(name, Signature.fromJson(name, json.asObject())));
    return new PlanValue(stored.get("manifest").asObject(), signatures);
  }

  private JsonObject read(Field manifest) {
    manifest.allow(KEYS);
    manifest.find("$schema").ifPresent(Field::text);
    manifest
        .require("writ")
        .filter(version -> !version.value().equals(Json.from(VERSION)))
        .ifPresent(version -> version.expected("the manifest version " + VERSION));
    Optional<String> name =
        manifest.require("name").flatMap(f -> f.text(NAME, "one line of 1 to 128 characters"));
    Optional<String> description = manifest.find("description").flatMap(Field::text);
    JsonObject declared = sections.read(manifest, registered, schemas::check);
    StepReader steps = new StepReader(registered, reads, schemas);
    JsonObject normal =
        declared
            .with("budget", unlessEmpty(budget(manifest.get("budget", JsonObject.EMPTY))))
            .with("writ", VERSION)
            .with("name", name.orElse(null))
            .with("description", description.filter(text -> !text.isEmpty()).orElse(null))
            .with("inputs", named(manifest, "inputs", this::input))
            .with("policy", unlessEmpty(policy(manifest.get("policy", JsonObject.EMPTY))))
            .with("concurrency", manifest.find("concurrency").map(this::concurrency).orElse(null))
            .with("steps", steps.read(manifest.require("steps").map(this::steps).orElse(List.of())))
            .with("outputs", named(manifest, "outputs", (key, f) -> reads.templates(f, null)));
    reads.check(steps.graph());
    return normal;
  }

  private static @Nullable JsonValue named(
      Field manifest, String key, BiConsumer<String, Field> check) {
    Field section = manifest.get(key, JsonObject.EMPTY);
    section.members().keySet().forEach(name -> identifier(section.key(name)));
    section.members().forEach(check);
    return unlessEmpty(section.value());
  }

  private void input(String name, Field schema) {
    schemas.check(schema);
    reads.declareInput(name, schema.value());
  }

  private JsonObject policy(Field policy) {
    Set<String> tools =
        registered.values().stream()
            .filter(Signature::isTool)
            .map(Signature::name)
            .collect(Collectors.toSet());
    // A misspelt name would protect nothing, and nobody would notice.
    BiConsumer<Field, String> mustExist =
        (rule, tool) -> {
          if (!tools.contains(tool)) {
            rule.unknown("tool", tool, tools);
          }
        };
    return new PolicyReader(limits.nesting(), mustExist).read(policy);
  }

  private JsonObject budget(Field budget) {
    Set<String> counters = new TreeSet<>(COUNTERS);
    registered.values().forEach(tool -> counters.addAll(tool.about().spends()));
    budget.allow(counters);
    Map<String, JsonValue> normal = new HashMap<>();
    budget
        .members()
        .forEach(
            (counter, limit) -> {
              if (counter.equals(Budget.TIME)) {
                Durations.read(limit)
                    .ifPresent(time -> normal.put(counter, Json.from(Durations.format(time))));
              } else if (limit.value() instanceof JsonNumber most && most.value().signum() >= 0) {
                normal.put(counter, most);
              } else {
                limit.expected("a number that is not negative");
              }
            });
    return JsonObject.of(normal);
  }

  private @Nullable JsonValue concurrency(Field field) {
    if (!(field.value() instanceof JsonNumber number)
        || number.value().scale() > 0
        || number.value().signum() <= 0) {
      field.expected("a whole number from 1 to " + limits.concurrency());
    } else if (number.value().compareTo(BigDecimal.valueOf(limits.concurrency())) > 0) {
      field.exceeds(
          "At most %s steps may execute at once. Lower this, or raise the limit concurrency."
              .formatted(limits.concurrency()));
    }
    return field.value().equals(Json.from(1)) ? null : field.value();
  }

  private List<Field> steps(Field field) {
    List<Field> steps = field.items();
    if (steps.size() > limits.steps()) {
      field.exceeds(
          "The flow has %s steps, and at most %s are allowed. Split it, or raise the limit steps."
              .formatted(steps.size(), limits.steps()));
    } else if (steps.isEmpty() && field.value() instanceof JsonArray) {
      field.expected("at least one step");
    }
    return steps;
  }

  /** The name of a step, input or output, which a path can reach with a dot. */
  static Optional<String> identifier(Field field) {
    return field.text(
        IDENTIFIER, "a name of up to 128 ASCII letters, digits, _ and -, not starting with -");
  }

  static @Nullable JsonValue unlessEmpty(JsonValue value) {
    return value.equals(JsonObject.EMPTY) ? null : value;
  }
}
