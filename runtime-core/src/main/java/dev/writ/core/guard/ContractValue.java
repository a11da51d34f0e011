package dev.writ.core.guard;

import dev.writ.core.document.Field;
import dev.writ.core.document.TextForm;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.Selector;
import dev.writ.core.shell.Act;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Match;
import dev.writ.core.shell.Tags;
import dev.writ.core.shell.Target;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A contract in normal form. Immutable. */
public final class ContractValue implements Contract {
  private static final List<String> HIGH_RISK =
      List.of(
          Tags.DELETE,
          Tags.DESTRUCTIVE,
          Tags.INSTALL_LOCAL,
          Tags.PUBLISH,
          Tags.EXTERNAL_SIDE_EFFECT);

  private record Block(Selector selector, Ruling ruling) {}

  private final JsonObject json;
  private final List<Block> blocks = new ArrayList<>();
  private final List<Selector> allowed;
  private final List<String> reminders = new ArrayList<>();
  private final WriteScope scope;
  private final List<Requirement> requirements;

  private ContractValue(JsonObject json) {
    this.json = json;
    rules(ContractReader.MUSTS, "must", "You must: ");
    block(ContractReader.MUSTS, "must_not", "You must not: ", Ruling.Decision.DENY);
    block(ContractReader.AUTHORIZATION, "forbidden", "Forbidden: ", Ruling.Decision.DENY);
    block(
        ContractReader.AUTHORIZATION, "requires_user", "Ask the user first: ", Ruling.Decision.ASK);
    allowed = rules(ContractReader.AUTHORIZATION, "allowed", "Allowed: ");
    scope = new WriteScope(paths("include", "In scope: "), paths("exclude", "Out of scope: "));
    requirements =
        json.find(ContractReader.EVIDENCE).map(JsonValue::asList).orElse(List.of()).stream()
            .map(item -> Requirement.fromJson(item.asObject()))
            .toList();
  }

  /** Checks a contract. The normal form is meaningful only if nothing was reported. */
  public static JsonObject read(Field contract) {
    return ContractReader.read(contract);
  }

  /** The inverse of {@link #toJson}. What was stored is not checked again. */
  public static ContractValue fromJson(JsonObject stored) {
    return new ContractValue(stored);
  }

  private List<String> lines(String group, String key) {
    return json
        .find(group)
        .flatMap(lists -> lists.asObject().find(key))
        .map(JsonValue::asList)
        .orElse(List.of())
        .stream()
        .map(JsonValue::asText)
        .toList();
  }

  /** The rules of a list. Its prose joins the reminders. */
  private List<Selector> rules(String group, String key, String label) {
    List<Selector> rules = new ArrayList<>();
    for (String line : lines(group, key)) {
      Clauses.rule(line).ifPresentOrElse(rules::add, () -> reminders.add(label + line));
    }
    return rules;
  }

  private void block(String group, String key, String label, Ruling.Decision decision) {
    for (Selector rule : rules(group, key, label)) {
      blocks.add(new Block(rule, new Ruling(decision, "the contract's " + key + " " + rule, null)));
    }
  }

  private List<String> paths(String key, String label) {
    List<String> lines = lines(ContractReader.SCOPE, key);
    lines.stream()
        .filter(line -> !WriteScope.isPath(line))
        .forEach(line -> reminders.add(label + line));
    return lines.stream().filter(WriteScope::isPath).toList();
  }

  /**
   * What the contract says about a call to a tool. Do not ask it about a call to a model.
   *
   * @param workspace the absolute folder that relative paths start from, if it is known
   * @param policies those whose {@code classify} tables are trusted; their rules are not applied
   */
  public Judgement judge(
      String tool,
      List<String> actions,
      JsonValue input,
      @Nullable String workspace,
      List<PolicyValue> policies,
      TextForm form) {
    Classification call = PolicyValue.classify(policies, tool, actions, input, form);
    Ruling ruling = Ruling.ALLOWED;
    for (Block block : blocks) {
      Match match = block.selector().match(call);
      if (match != Match.NO) {
        ruling =
            ruling.and(
                match == Match.YES ? block.ruling() : Selector.inDoubt(block.ruling(), call));
      }
    }
    for (Act act : call.acts()) {
      for (Target target : act.targets()) {
        ruling = ruling.and(scope.judge(target, workspace, form));
      }
      if (act.unclear().isPresent()) {
        ruling = ruling.and(scope.judge(new Target(null, false), workspace, form));
      }
    }
    if (!allowed.isEmpty() && !isAllowed(call)) {
      ruling = ruling.and(Ruling.ask("the contract, which allows only " + allowed, null));
    }
    boolean remind = ruling.decision() != Ruling.Decision.DENY && !risks(call).isEmpty();
    return new Judgement(ruling, remind ? List.copyOf(reminders) : List.of());
  }

  /** What the guard says without a contract: every call is allowed, a risky one with a reminder. */
  public static Judgement advise(
      String tool,
      List<String> actions,
      JsonValue input,
      List<PolicyValue> policies,
      TextForm form) {
    List<String> risks = risks(PolicyValue.classify(policies, tool, actions, input, form));
    return new Judgement(
        Ruling.ALLOWED,
        risks.isEmpty()
            ? List.of()
            : List.of(
                "This call is high-risk ("
                    + String.join(", ", risks)
                    + "). Check that the user asked for it."));
  }

  private static List<String> risks(Classification call) {
    List<String> risks = HIGH_RISK.stream().filter(call.tags()::contains).toList();
    return risks.isEmpty() && call.unclear().isPresent() ? List.of("it cannot be read") : risks;
  }

  /** A tool's name allows all of its call. Otherwise each part of the call needs a rule. */
  private boolean isAllowed(Classification call) {
    if (allowed.stream().anyMatch(rule -> rule.selects(call.tool(), List.of()))) {
      return true;
    }
    boolean described = call.command().isPresent();
    for (Act act : call.acts()) {
      List<String> tags =
          Stream.concat(act.tags().stream(), act.possible().stream())
              .filter(Tags.ALL::contains)
              .toList();
      described |= !tags.isEmpty();
      // A command that only a host's own tags describe is not one that does nothing.
      boolean byTags =
          (act.isOfTool() || act.tags().isEmpty() || !tags.isEmpty())
              && tags.stream().allMatch(this::allowsTag);
      if (act.unclear().isPresent()
          || (!byTags && allowed.stream().noneMatch(rule -> rule.covers(act, call.form())))) {
        return false;
      }
    }
    return described;
  }

  private boolean allowsTag(String tag) {
    return allowed.stream()
        .anyMatch(rule -> rule.kind().equals(Selector.ACTION) && rule.name().equals(tag));
  }

  /**
   * Weighs what has happened against {@code completion_evidence}. What an agent says plays no part.
   */
  public Completion check(
      List<? extends Receipt> receipts,
      @Nullable String workspace,
      List<PolicyValue> policies,
      TextForm form) {
    Ledger ledger = new Ledger(receipts, workspace, policies, form);
    List<Proof> evidence = ledger.evidence();
    List<Completion.Gap> missing = new ArrayList<>();
    for (Requirement requirement : requirements) {
      if (evidence.stream().noneMatch(proof -> requirement.isMetBy(proof, form))) {
        String why = requirement.sources().contains("test") ? ledger.aboutTests() : "";
        missing.add(new Completion.Gap(requirement.id(), why + requirement.remedy()));
      }
    }
    return new Completion(evidence, List.copyOf(missing));
  }

  /** The evidence that stands, for a task that has no contract and so requires none. */
  public static List<Proof> evidence(
      List<? extends Receipt> receipts,
      @Nullable String workspace,
      List<PolicyValue> policies,
      TextForm form) {
    return new Ledger(receipts, workspace, policies, form).evidence();
  }

  @Override
  public String objective() {
    return json.get(ContractReader.OBJECTIVE).asText();
  }

  @Override
  public String fingerprint() {
    return json.digest();
  }

  @Override
  public JsonObject toJson() {
    return json;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ContractValue that && json.equals(that.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
