package dev.writ.core.state;

import dev.writ.core.plan.StepSpec;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import dev.writ.run.Verification;
import dev.writ.verify.Evidence;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a derived run inherits. All of it is in that run's first event, so the run stays whole when
 * its source is gone. Immutable.
 */
public final class Lineage {
  /** Of a run that was not derived. */
  public static final Lineage NONE = new Lineage(JsonObject.EMPTY);

  private final JsonObject json;
  private final List<Write> writes;
  private final Map<List<String>, List<Write>> related = new HashMap<>();
  private final Map<String, Undo> undo = new LinkedHashMap<>();
  private final Set<String> retired;

  /**
   * A success of the source.
   *
   * @param foreign whether its write is another run's or another step's to compensate
   */
  public record Reused(
      JsonValue output,
      List<JsonValue> artifacts,
      List<Evidence> evidence,
      List<Effect> calls,
      boolean simulated,
      boolean foreign) {
    public static Reused of(RunState source, StepState step, boolean foreign) {
      boolean needed =
          !source
              .setup()
              .plan()
              .verificationPolicy()
              .verifiers(StepSpec.FINAL, Verification.Phase.END)
              .isEmpty();
      return new Reused(
          step.output().orElseThrow(),
          step.artifacts.stream().<JsonValue>map(ArtifactValue::toJson).toList(),
          Provenance.cited(source, step),
          (step.reused ? Stream.of(step) : step.attempts().stream())
              .filter(unused -> needed)
              .flatMap(attempt -> PastCall.of(source, attempt).stream())
              .toList(),
          step.simulated(),
          foreign);
    }

    private JsonObject toJson() {
      return Json.object()
          .with("output", output)
          .with("artifacts", artifacts.isEmpty() ? null : artifacts)
          .with("evidence", evidence.isEmpty() ? null : evidence)
          .with("calls", calls.isEmpty() ? null : calls.stream().map(PastCall::toJson).toList())
          .with("simulated", simulated ? true : null)
          .with("foreign", foreign ? true : null);
    }
  }

  Lineage(JsonObject json) {
    this.json = json;
    this.writes =
        list(json, "writes").stream().map(write -> Write.fromJson(write.asObject())).toList();
    writes.forEach(
        write ->
            relations(write.tool(), write.step(), write.inputDigest(), write.businessKey())
                .forEach(
                    key -> related.computeIfAbsent(key, unused -> new ArrayList<>()).add(write)));
    this.retired = Set.copyOf(Fields.texts(json, "retired"));
    list(json, "undo").stream()
        .map(entry -> Undo.fromJson(entry.asObject()))
        .forEach(inverse -> undo.put(Undo.PREFIX + inverse.step(), inverse));
  }

  /**
   * A lineage that inherits nothing yet.
   *
   * @param keys of the runs whose idempotency keys it shares, or null if it has its own
   */
  public static Lineage of(String kind, RunId source, @Nullable KeyScope keys) {
    return new Lineage(
        Json.object()
            .with("kind", kind)
            .with("source", source.value())
            .with("root", keys == null ? null : keys.run().value())
            .with("rootFlow", keys == null ? null : keys.flow()));
  }

  public Lineage reusing(Map<String, Reused> steps) {
    return new Lineage(
        json.with(
            "reused",
            steps.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, step -> step.getValue().toJson()))));
  }

  /**
   * Adds the writes that stand, and the keys of those that were undone and so must not be used
   * again.
   */
  public Lineage after(Collection<Write> standing, Collection<String> undoneKeys) {
    return new Lineage(
        json.with("writes", standing.stream().map(Write::toJson).toList())
            .with("retired", undoneKeys.stream().sorted().toList()));
  }

  /**
   * Adds inverses: those that a compensation executes, or that a retry's own compensation will have
   * to.
   */
  public Lineage owing(Collection<Undo> inverses) {
    return new Lineage(json.with("undo", inverses.stream().map(Undo::toJson).toList()));
  }

  /**
   * Carries over what the source has spent. A limit that was raised there stays raised, unless the
   * new plan sets another than the source's plan did.
   */
  public Lineage continuing(RunState source, Budget planned) {
    Map<String, BigDecimal> before = source.setup().plan().budget().limits();
    Map<String, BigDecimal> raised = new HashMap<>(source.spending().budget().limits());
    raised
        .keySet()
        .removeIf(
            counter ->
                isSame(raised.get(counter), before.get(counter))
                    || !isSame(before.get(counter), planned.limits().get(counter)));
    Charge spent =
        new Charge(
            source.spending().spent(),
            Set.copyOf(Spending.estimated(source.setup(), source.effects())));
    return new Lineage(spent.addTo(json, "spent").with("raised", raised.isEmpty() ? null : raised));
  }

  private static boolean isSame(@Nullable BigDecimal first, @Nullable BigDecimal second) {
    return first != null && second != null && first.compareTo(second) == 0;
  }

  /** Records who asked for the run, and why. */
  public Lineage by(Actor actor) {
    return new Lineage(actor.addTo(json));
  }

  @Nullable JsonObject toJson() {
    return json.members().isEmpty() ? null : json;
  }

  /** How the run was derived, or the empty string. */
  public String kind() {
    return Fields.text(json, "kind");
  }

  public Optional<RunId> source() {
    return json.find("source").map(id -> RunId.of(id.asText()));
  }

  Optional<KeyScope> keyScope() {
    return json.find("root")
        .map(
            id ->
                new KeyScope(
                    RunId.of(id.asText()),
                    json.find("rootFlow").map(JsonValue::asText).orElse(null)));
  }

  /** What the runs before this one have spent. */
  public Charge spent() {
    return json.find("spent").isPresent() ? Charge.of(json, "spent") : Charge.NOTHING;
  }

  /** The limits that somebody raised in the runs before this one. */
  Map<String, BigDecimal> raised() {
    return json.find("raised").isPresent() ? Charge.of(json, "raised").amounts() : Map.of();
  }

  public Optional<Reused> reused(String step) {
    return json.find("reused")
        .flatMap(steps -> steps.asObject().find(step))
        .map(JsonValue::asObject)
        .map(
            entry ->
                new Reused(
                    entry.get("output"),
                    list(entry, "artifacts"),
                    Evidence.in(entry),
                    list(entry, "calls").stream()
                        .<Effect>map(call -> new PastCall(call.asObject()))
                        .toList(),
                    Fields.flag(entry, "simulated"),
                    Fields.flag(entry, "foreign")));
  }

  public List<Write> writes() {
    return writes;
  }

  /** The writes to the effect's tool that share its step, its input or its business key. */
  List<Write> writesLike(EffectState effect) {
    return relations(
            effect.tool(),
            effect.step(),
            effect.call().inputDigest(),
            effect.clearance().businessKey())
        .flatMap(key -> related.getOrDefault(key, List.of()).stream())
        .toList();
  }

  private static Stream<List<String>> relations(
      String tool, String step, String inputDigest, String businessKey) {
    return Stream.of(
            List.of(tool, "step", step),
            List.of(tool, "input", inputDigest),
            List.of(tool, "key", businessKey))
        .filter(key -> !key.get(2).isEmpty());
  }

  public Set<String> retired() {
    return retired;
  }

  public Collection<Undo> undo() {
    return Collections.unmodifiableCollection(undo.values());
  }

  /** The inverse that a compensation's step executes. */
  Optional<Undo> undo(String step) {
    return Optional.ofNullable(undo.get(step));
  }

  private static List<JsonValue> list(JsonObject json, String member) {
    return json.find(member).map(JsonValue::asList).orElse(List.of());
  }
}
