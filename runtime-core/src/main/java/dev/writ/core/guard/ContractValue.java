package dev.writ.core.guard;

import static dev.writ.core.guard.ContractReader.AUTHORIZATION;
import static dev.writ.core.guard.ContractReader.EVIDENCE;
import static dev.writ.core.guard.ContractReader.MUSTS;
import static dev.writ.core.guard.ContractReader.SCOPE;
import static dev.writ.core.json.JsonValues.items;
import static dev.writ.core.json.JsonValues.section;
import static dev.writ.core.json.JsonValues.texts;

import dev.writ.core.document.Field;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.Selector;
import dev.writ.core.policy.Selector.Kind;
import dev.writ.core.shell.Act;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Match;
import dev.writ.core.shell.Tags;
import dev.writ.core.shell.Target;
import dev.writ.json.JsonObject;
import dev.writ.policy.Contract;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
    rules(MUSTS, "must", "You must: ");
    block(MUSTS, "must_not", "You must not: ", Ruling.Decision.DENY);
    block(AUTHORIZATION, "forbidden", "Forbidden: ", Ruling.Decision.DENY);
    block(AUTHORIZATION, "requires_user", "Ask the user first: ", Ruling.Decision.ASK);
    allowed = rules(AUTHORIZATION, "allowed", "Allowed: ");
    scope = new WriteScope(paths("include", "In scope: "), paths("exclude", "Out of scope: "));
    requirements = items(json, EVIDENCE).stream().map(Requirement::fromJson).toList();
  }

  /** Checks a contract. The normal form is meaningful only if nothing was reported. */
  public static JsonObject read(Field contract) {
    return ContractReader.read(contract);
  }

  /** The inverse of {@link #toJson}. What was stored is not checked again. */
  public static ContractValue fromJson(JsonObject stored) {
    return new ContractValue(stored);
  }

  /** The rules of a list. Its prose joins the reminders. */
  private List<Selector> rules(String group, String key, String label) {
    List<Selector> rules = new ArrayList<>();
    for (String line : texts(section(json, group), key)) {
      Selector.parse(line).ifPresentOrElse(rules::add, () -> reminders.add(label + line));
    }
    return rules;
  }

  private void block(String group, String key, String label, Ruling.Decision decision) {
    for (Selector rule : rules(group, key, label)) {
      blocks.add(
          new Block(
              rule,
              new Ruling(decision, "the contract's " + key + " " + rule, null, List.of(), "")));
    }
  }

  private List<String> paths(String key, String label) {
    List<String> lines = texts(section(json, SCOPE), key);
    lines.stream()
        .filter(line -> !WriteScope.isPath(line))
        .forEach(line -> reminders.add(label + line));
    return lines.stream().filter(WriteScope::isPath).toList();
  }

  /**
   * What the contract says about a call to a tool. Do not ask it about a call to a model.
   *
   * @param workspace the absolute folder that relative paths start from, if it is known
   */
  public Judgement judge(Classification call, @Nullable String workspace) {
    Ruling ruling = Ruling.ALLOWED;
    for (Block block : blocks) {
      Match match = block.selector().match(call);
      if (match != Match.NO) {
        Ruling own = block.ruling();
        ruling = ruling.and(match == Match.YES ? own : Selector.inDoubt(own, call));
      }
    }
    for (Act act : call.acts()) {
      for (Target target : act.targets()) {
        ruling = ruling.and(scope.judge(target, workspace, call.form()));
      }
      if (act.unclear().isPresent()) {
        ruling = ruling.and(scope.judge(new Target(null, false), workspace, call.form()));
      }
    }
    if (!allowed.isEmpty() && !isAllowed(call)) {
      ruling = ruling.and(Ruling.ask("the contract, which allows only " + allowed, null));
    }
    boolean remind = ruling.decision() != Ruling.Decision.DENY && !risks(call).isEmpty();
    return new Judgement(ruling, remind ? List.copyOf(reminders) : List.of());
  }

  /** What the guard says without a contract: every call is allowed, a risky one with a reminder. */
  public static Judgement advise(Classification call) {
    String risks = String.join(", ", risks(call));
    String reminder = "This call is high-risk (" + risks + "). Check that the user asked for it.";
    return new Judgement(Ruling.ALLOWED, risks.isEmpty() ? List.of() : List.of(reminder));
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
      // A command that has only a host's own tags does something, so no built-in tag allows it.
      boolean byTags =
          (act.isOfTool() || act.tags().isEmpty() || !tags.isEmpty())
              && tags.stream().allMatch(this::allowsTag);
      if (act.unclear().isPresent()
          || (!byTags && allowed.stream().noneMatch(rule -> rule.covers(act, call.behaviour())))) {
        return false;
      }
    }
    return described;
  }

  private boolean allowsTag(String tag) {
    return allowed.stream().anyMatch(rule -> rule.kind() == Kind.ACTION && rule.name().equals(tag));
  }

  public boolean requiresEvidence() {
    return !requirements.isEmpty();
  }

  /** Holds the evidence to {@code completion_evidence}. What an agent says plays no part. */
  public Completion check(StandingEvidence evidence) {
    List<Proof> met = new ArrayList<>();
    List<Completion.Gap> missing = new ArrayList<>();
    for (Requirement requirement : requirements) {
      Optional<Proof> proof = evidence.find(requirement);
      proof.ifPresent(met::add);
      if (proof.isEmpty()) {
        String why = requirement.sources().contains("test") ? evidence.aboutTests(requirement) : "";
        missing.add(new Completion.Gap(requirement.id(), why + requirement.remedy()));
      }
    }
    return new Completion(met, missing);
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
