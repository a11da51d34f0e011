package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Field;
import dev.writ.core.guard.ContractValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Limits;
import dev.writ.flow.Plan;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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

  /** What holds for a whole run, so that only the root flow can set it. */
  static final List<String> SHARED_KEYS =
      List.of(
          "onFailure",
          "budget",
          "concurrency",
          "models",
          "agents",
          "state",
          "determinism",
          "entropy",
          "datasets",
          "verification",
          "replay",
          "packs",
          "contract");

  static final List<String> KEYS = concat(Includes.FILE_KEYS, SHARED_KEYS);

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
  private final SchemaChecker schemas = new SchemaChecker();
  private final Set<String> used = new HashSet<>();

  /** What a run does after a step has failed it. */
  enum OnFailure {
    STOP,
    COMPENSATE
  }

  private Compiler(Map<String, Signature> registered, Sections sections, Limits limits) {
    this.registered = registered;
    this.sections = sections;
    this.limits = limits;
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
    Compiler compiler = new Compiler(registered, sections, limits);
    JsonObject manifest =
        flow.document().check(ErrorCode.INVALID_MANIFEST, field -> compiler.read(flow, field));
    Map<String, Signature> used = new HashMap<>();
    for (String uses : compiler.used) {
      Signature.reach(uses, registered)
          .forEach(name -> used.put(name, requireNonNull(registered.get(name), name)));
    }
    Map<String, JsonObject> settings = new HashMap<>(sections.hostSettings());
    settings.keySet().retainAll(used.keySet());
    return Linker.link(manifest, used, JsonObject.of(settings));
  }

  /** Rebuilds a plan from its {@link Plan#toJson}, with no registry, limits or schema checks. */
  public static PlanValue restore(JsonObject stored) {
    Map<String, Signature> signatures = new HashMap<>();
    Map<String, JsonValue> written = stored.get("signatures").asObject().members();
    written.forEach(
        (name, json) -> signatures.put(name, Signature.fromJson(name, json.asObject())));
    JsonObject settings = new Stored(stored).object("settings");
    return Linker.link(stored.get("manifest").asObject(), signatures, settings);
  }

  private JsonObject read(FlowValue flow, Field manifest) {
    manifest.allow(concat(KEYS, sections.keys()));
    NormalForm normal =
        new NormalForm(manifest).put("writ", VERSION).put("name", heading(manifest));
    Map<String, Field> packs = Packs.read(flow, manifest, sections.keys());
    DeclaredFlow root = new Includes(limits).read(flow, manifest, packs);
    List<Field> manifests = concat(List.of(manifest), packs.values());
    Set<String> mentions = new HashSet<>();
    manifests.forEach(body -> mention(body.value(), mentions));
    root.all().forEach(one -> one.body().ifPresent(body -> mention(body.value(), mentions)));
    normal.putAll(sections.reader().read(manifests, mentions, registered, schemas::check));
    VerificationReader verification =
        new VerificationReader(manifest.section("verification"), registered, sections.arbiters());
    FlowReader flows = new FlowReader(registered, schemas, limits, verification);
    normal.putAll(flows.read(root));
    Determinism.Level determinism = Determinism.read(manifest, normal);
    Lifecycle.read(manifest, normal, determinism);
    List<CompiledFlow> reached = flows.reachedFrom(root);
    reached.forEach(compiled -> used.addAll(compiled.calls()));
    used.addAll(verification.finish());
    normal
        .unlessEmpty("verification", verification.normal())
        .unlessEmpty("replay", Tolerances.read(manifest.section("replay")))
        .unlessEmpty("packs", PlanValue.mapValues(flow.packs(), FlowValue.Pack::identity))
        .optional("contract", ContractValue::read)
        .unlessEmpty("budget", budget(manifest.section("budget")))
        .optional("concurrency", this::concurrency);
    if (normal.choice("onFailure", OnFailure.STOP) == OnFailure.COMPENSATE
        && reached.stream().noneMatch(CompiledFlow::hasInverse)) {
      manifest.reportOn(
          "onFailure",
          "No step has 'compensate', so nothing could be undone. Declare an inverse, or remove this.");
    }
    return normal.toJson();
  }

  /**
   * Collects the texts that could name a provider's tool, in a {@code uses}, an agent's list or a
   * rule.
   */
  private static void mention(JsonValue value, Set<String> mentions) {
    if (value instanceof JsonString text && text.value().contains(":")) {
      mentions.add(text.value().replaceFirst("^tool:", ""));
    } else if (value instanceof JsonArray list) {
      list.items().forEach(item -> mention(item, mentions));
    } else if (value instanceof JsonObject object) {
      object.members().values().forEach(member -> mention(member, mentions));
    }
  }

  /** Whether a top-level key of a stored manifest declares what its tools need. */
  public static boolean declaresTools(String key) {
    return !KEYS.contains(key) || Set.of("policy", "models", "agents").contains(key);
  }

  /** Checks the keys that every file has, and gives its name. */
  static Optional<String> heading(Field manifest) {
    manifest.find("$schema").ifPresent(Field::text);
    manifest
        .require("writ")
        .filter(version -> !version.value().equals(Json.from(VERSION)))
        .ifPresent(version -> version.expected("the manifest version " + VERSION));
    return manifest.require("name").flatMap(f -> f.text(NAME, "one line of 1 to 128 characters"));
  }

  /** Writ's own counters, and those that these tools reserve. */
  static Set<String> counters(Map<String, Signature> registered) {
    Set<String> counters = new TreeSet<>(COUNTERS);
    registered.values().forEach(tool -> counters.addAll(tool.about().spends()));
    return counters;
  }

  private JsonObject budget(Field budget) {
    budget.allow(counters(registered));
    NormalForm normal = new NormalForm(budget);
    for (String counter : budget.members().keySet()) {
      normal.optional(counter, counter.equals(Budget.TIME) ? BuiltIns::duration : Compiler::amount);
    }
    return normal.toJson();
  }

  private static Optional<JsonValue> amount(Field limit) {
    return limit.value() instanceof JsonNumber most && most.value().signum() >= 0
        ? Optional.of(most)
        : limit.expected("a number that is not negative");
  }

  private Optional<JsonValue> concurrency(Field field) {
    if (!(field.value() instanceof JsonNumber number)
        || number.value().scale() > 0
        || number.value().signum() <= 0) {
      field.expected("a whole number from 1 to " + limits.concurrency());
    } else if (number.value().compareTo(BigDecimal.valueOf(limits.concurrency())) > 0) {
      field.exceeds(
          "At most %s steps may execute at once. Lower this, or raise the limit concurrency."
              .formatted(limits.concurrency()));
    }
    return Optional.of(field.value()).filter(steps -> !steps.equals(Json.from(1)));
  }

  /** The members of a mapping whose keys are identifiers. */
  static Map<String, Field> named(Field section) {
    Map<String, Field> members = section.members();
    members.keySet().forEach(name -> identifier(section.key(name)));
    return members;
  }

  /** The name of a step, input or output, which a path can reach with a dot. */
  static Optional<String> identifier(Field field) {
    return field.text(
        IDENTIFIER, "a name of up to 128 ASCII letters, digits, _ and -, not starting with -");
  }

  static <T> List<T> concat(Collection<T> first, Collection<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
