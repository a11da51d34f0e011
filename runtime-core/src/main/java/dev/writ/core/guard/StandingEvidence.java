package dev.writ.core.guard;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Names;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.shell.Act;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Prefix;
import dev.writ.core.shell.Tags;
import dev.writ.core.shell.Target;
import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Works out which evidence stands. Receipts are taken in the order in which they ended, and each
 * result replaces the one before it about the same subject: a file, a command, a release, or the
 * tests, which all count as one.
 *
 * <p>A receipt is normally applied once. When a call that had no result gets one, the receipts from
 * its old place on are undone and applied again. Not thread-safe.
 */
public final class StandingEvidence {
  static final String TEST = "test";
  private static final String FILE = "file";
  private static final String PATH = "path";
  private static final Set<String> CHANGES =
      Set.of(Tags.WRITE_WORKSPACE, Tags.DELETE, Tags.UNKNOWN);

  private static final Comparator<Receipt> ORDER =
      Comparator.comparingLong(Receipt::end).thenComparingLong(Receipt::start);

  /** A receipt that has been applied, with the actions that undo it, the last one first. */
  private record Applied(Receipt receipt, Deque<Runnable> undo) {}

  private final List<PolicyValue> policies;
  private final @Nullable String workspace;
  private final Behaviour behaviour;
  private final NavigableSet<Receipt> pending = new TreeSet<>(ORDER);
  private final Deque<Applied> applied = new ArrayDeque<>();

  /** By a number that grows with each proof. */
  private final NavigableMap<Long, Proof> standing = new TreeMap<>();

  /** The same numbers by subject. Subjects sort by kind, and files by folder. */
  private final NavigableMap<String, Long> bySubject = new TreeMap<>();

  private long count;
  private long lastChange = Long.MIN_VALUE;
  private String lastChanger = "";
  private String aboutTests = "";

  /**
   * Evidence from no receipts yet.
   *
   * @param policies those whose {@code classify} tables are trusted; their rules are not applied
   * @param workspace the absolute folder that relative paths start from, if it is known
   */
  public StandingEvidence(
      List<PolicyValue> policies, @Nullable String workspace, Behaviour behaviour) {
    this.policies = policies;
    this.workspace = workspace;
    this.behaviour = behaviour;
  }

  public List<PolicyValue> policies() {
    return policies;
  }

  public void add(Receipt receipt) {
    undoFrom(receipt);
    pending.add(receipt);
  }

  public void remove(Receipt receipt) {
    undoFrom(receipt);
    pending.remove(receipt);
  }

  /** All proofs as JSON, oldest first. */
  public List<JsonValue> snapshot() {
    applyPending();
    return standing.values().stream().<JsonValue>map(Proof::toJson).toList();
  }

  /** At most that many of the newest proofs, oldest first. */
  public List<Proof> newest(int most) {
    applyPending();
    List<Proof> newest = new ArrayList<>();
    for (Iterator<Proof> all = standing.descendingMap().values().iterator();
        all.hasNext() && newest.size() < most; ) {
      newest.add(all.next());
    }
    Collections.reverse(newest);
    return newest;
  }

  /** A proof that meets the requirement. */
  Optional<Proof> find(Requirement requirement) {
    applyPending();
    if (requirement.command() != null) {
      return Optional.ofNullable(named(requirement.command()).proof());
    }
    for (String kind : requirement.sources()) {
      for (long number : startingWith(kind).values()) {
        Proof proof = requireNonNull(standing.get(number));
        if (requirement.isMetBy(proof, behaviour.textForm())) {
          return Optional.of(proof);
        }
      }
    }
    return Optional.empty();
  }

  /** Why the last run of the tests does not count, as a sentence and a space; empty if none ran. */
  String aboutTests(Requirement requirement) {
    applyPending();
    return requirement.command() == null ? aboutTests : named(requirement.command()).about();
  }

  private NamedTests named(String command) {
    Iterable<Receipt> newestFirst = applied.stream().map(Applied::receipt).toList();
    return NamedTests.of(
        Prefix.parse(command).orElseThrow(), newestFirst, this::classify, this::testFault);
  }

  private Classification classify(Receipt.Call call) {
    return PolicyValue.classify(policies, call.tool(), call.actions(), call.input(), behaviour);
  }

  static JsonObject details(Classification call) {
    return Json.object()
        .with("tool", call.tool())
        .with("command", call.command().map(Names::brief).orElse(null));
  }

  private void undoFrom(Receipt first) {
    while (!applied.isEmpty() && ORDER.compare(applied.element().receipt(), first) >= 0) {
      Applied last = applied.pop();
      last.undo().forEach(Runnable::run);
      pending.add(last.receipt());
    }
  }

  private void applyPending() {
    for (Receipt receipt : pending) {
      applied.push(new Applied(receipt, new ArrayDeque<>(List.of(restorer()))));
      if (receipt instanceof Receipt.Attestation word) {
        record(word.proof(), word, word.passed() ? null : "was reported as failed");
      } else if (receipt instanceof Receipt.Call call && call.dispatched()) {
        observe(call);
      }
    }
    pending.clear();
  }

  /** What puts back all that is known about the tests now. */
  private Runnable restorer() {
    long change = lastChange;
    String changer = lastChanger;
    String about = aboutTests;
    return () -> {
      lastChange = change;
      lastChanger = changer;
      aboutTests = about;
    };
  }

  private void observe(Receipt.Call call) {
    Classification seen = classify(call);
    boolean hasCommand = seen.command().isPresent();
    JsonObject details = details(seen);
    String name = Names.brief(seen.command().orElse(call.tool()));
    boolean changed = false;
    for (Act act : seen.acts()) {
      if (changes(act, call.writes() && !hasCommand)) {
        changed = true;
        // The tags of a shell tool describe the line as a whole, not a step after it.
        if (!act.isOfTool()
            || !hasCommand
            || seen.acts().stream().noneMatch(each -> each.proves().contains(TEST))) {
          lastChanger = name;
          outdateTests();
        }
      }
      String fault = fault(call, act, hasCommand);
      JsonObject about = released(details, act, call.result());
      for (Target target : act.targets()) {
        written(target, act, about, call, fault);
      }
      for (String kind : new TreeSet<>(act.proves())) {
        Proof proof = new Proof(kind, true, call.end(), about);
        record(proof, call, kind.equals(TEST) ? testFault(call, act, hasCommand) : fault);
      }
    }
    if (hasCommand) {
      boolean ran =
          seen.acts().stream()
              .anyMatch(act -> !act.isOfTool() && act.isDecisive() && !act.tags().isEmpty());
      String fault = ran ? outcome(call, true) : "was masked";
      record(new Proof("command", true, call.end(), details), call, fault);
    }
    if (changed) {
      lastChange = call.end();
      lastChanger = name;
    }
  }

  /** A tool that writes, and does not say what, may have written the workspace. */
  static boolean changes(Act act, boolean writes) {
    boolean described = !act.proves().isEmpty() || !Collections.disjoint(act.tags(), Tags.ALL);
    return (writes && !described)
        || !Collections.disjoint(act.tags(), CHANGES)
        || !Collections.disjoint(act.possible(), CHANGES);
  }

  private static @Nullable String fault(Receipt.Call call, Act act, boolean hasCommand) {
    return act.isDecisive()
        ? outcome(call, hasCommand)
        : "did not show its own exit code, ran in the background or had computed arguments";
  }

  /** Why a run of the tests is no pass, or null if it is one. */
  private @Nullable String testFault(Receipt.Call call, Act act, boolean hasCommand) {
    if (behaviour.wantsTestsInTheWorkspace()
        && act.folder().filter(folder -> NormalPath.isOutside(folder, workspace)).isPresent()) {
      return "ran outside the workspace";
    }
    String fault = fault(call, act, hasCommand);
    return fault == null && TestSummary.ranNone(call.result()) ? "executed no test" : fault;
  }

  /** Null for a success. */
  private static @Nullable String outcome(Receipt.Call call, boolean needsExitCode) {
    if (call.result() == null) {
      return "failed, or was not seen to end";
    }
    Map<String, JsonValue> result =
        call.result() instanceof JsonObject object ? object.members() : Map.of();
    JsonValue code = result.get("exitCode");
    if (code instanceof JsonNumber number && number.value().signum() != 0) {
      return "exited with " + code;
    } else if (!(code instanceof JsonNumber) && (needsExitCode || code != null)) {
      return "reported no exit code";
    }
    boolean failed =
        Json.from(true).equals(result.get("isError"))
            || Json.from(false).equals(result.get("passed"))
            || (result.get("status") instanceof JsonNumber status
                && status.value().compareTo(BigDecimal.valueOf(400)) >= 0);
    return failed ? "failed" : null;
  }

  /** Adds the repository and tag. A tool's result knows them better than its input. */
  private static JsonObject released(JsonObject details, Act act, @Nullable JsonValue result) {
    JsonObject all = details;
    for (String key : act.proves().contains("release") ? Requirement.BINDINGS : List.<String>of()) {
      all = all.with(key, act.details().get(key));
      if (act.isOfTool()
          && result instanceof JsonObject object
          && object.members().get(key) instanceof JsonString told) {
        all = all.with(key, told);
      }
    }
    return all;
  }

  private void written(
      Target target, Act act, JsonObject details, Receipt call, @Nullable String fault) {
    NormalPath place = NormalPath.of(target.path(), workspace).orElse(null);
    boolean deletes =
        !act.tags().contains(Tags.WRITE_WORKSPACE) || act.tags().contains(Tags.DELETE);
    if (deletes || target.tree()) {
      // A deletion at an unknown place may have removed any file.
      if (place != null || deletes) {
        List.copyOf(startingWith(FILE + (place == null ? "/" : place.key())).keySet())
            .forEach(this::drop);
      }
    } else if (place != null) {
      record(new Proof(FILE, true, call.end(), details.with(PATH, target.path())), call, fault);
    }
  }

  /** Notes a result, which stands if there is no fault. */
  private void record(Proof evidence, Receipt receipt, @Nullable String fault) {
    String subject = subject(evidence);
    drop(subject);
    if (fault == null) {
      put(subject, count++, evidence);
      applied.element().undo().push(() -> standing.remove(bySubject.remove(subject)));
    }
    if (evidence.kind().equals(TEST)) {
      aboutTests = fault == null ? "" : failed(fault);
      if (lastChange > receipt.start()) {
        outdateTests();
      }
    }
  }

  private void put(String subject, long number, Proof proof) {
    bySubject.put(subject, number);
    standing.put(number, proof);
  }

  /** Returns whether anything stood about the subject. */
  private boolean drop(String subject) {
    Long number = bySubject.remove(subject);
    if (number != null) {
      Proof proof = requireNonNull(standing.remove(number));
      applied.element().undo().push(() -> put(subject, number, proof));
    }
    return number != null;
  }

  private void outdateTests() {
    if (drop(TEST)) {
      aboutTests = outdatedBy(lastChanger);
    }
  }

  static String outdatedBy(String changer) {
    return "The tests passed, but '%s' may have changed the workspace since they started. "
        .formatted(changer);
  }

  static String failed(String fault) {
    return "The last test run " + fault + ". ";
  }

  private Map<String, Long> startingWith(String prefix) {
    int last = prefix.length() - 1;
    return bySubject.subMap(prefix, prefix.substring(0, last) + (char) (prefix.charAt(last) + 1));
  }

  private String subject(Proof evidence) {
    JsonObject details = evidence.details();
    if (evidence.kind().equals(TEST)) {
      return TEST;
    } else if (evidence.kind().equals(FILE)
        && details.members().get(PATH) instanceof JsonString path) {
      Optional<NormalPath> place = NormalPath.of(path.value(), workspace);
      if (place.isPresent()) {
        return FILE + place.get().key();
      }
    }
    List<String> keys =
        details.find("tag").isPresent() ? Requirement.BINDINGS : List.of("tool", "command");
    return evidence.kind() + Json.from(keys.stream().map(details.members()::get).toList());
  }
}
