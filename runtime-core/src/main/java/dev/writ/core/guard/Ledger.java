package dev.writ.core.guard;

import dev.writ.core.document.Names;
import dev.writ.core.document.TextForm;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.shell.Act;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Tags;
import dev.writ.core.shell.Target;
import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Works out which evidence stands. Receipts are taken in the order in which they ended, and each
 * result replaces the one before it about the same thing: a file, a command, a release, or the
 * tests, which all count as one.
 */
final class Ledger {
  private static final String TEST = "test";
  private static final String FILE = "file";
  private static final String PATH = "path";
  private static final Set<String> CHANGES =
      Set.of(Tags.WRITE_WORKSPACE, Tags.DELETE, Tags.UNKNOWN);

  private final @Nullable String workspace;
  private final List<PolicyValue> policies;
  private final TextForm form;
  private final Map<List<Object>, Proof> standing = new LinkedHashMap<>();
  private final Map<Place, List<Object>> files = new HashMap<>();
  private long lastChange = Long.MIN_VALUE;
  private String lastChanger = "";
  private String aboutTests = "";

  Ledger(
      List<? extends Receipt> receipts,
      @Nullable String workspace,
      List<PolicyValue> policies,
      TextForm form) {
    this.workspace = workspace;
    this.policies = policies;
    this.form = form;
    for (Receipt receipt :
        receipts.stream().sorted(Comparator.comparingLong(Receipt::end)).toList()) {
      if (receipt instanceof Receipt.Attestation word) {
        boolean passed = !Json.from(false).equals(word.details().members().get("passed"));
        Proof evidence = new Proof(word.kind(), false, word.position(), word.details());
        record(evidence, word, passed ? null : "was reported as failed");
      } else if (receipt instanceof Receipt.Call call && call.dispatched()) {
        observe(call);
      }
    }
  }

  List<Proof> evidence() {
    return List.copyOf(standing.values());
  }

  /** Why the last run of the tests does not count, as a sentence and a space; empty if none ran. */
  String aboutTests() {
    return aboutTests;
  }

  private void observe(Receipt.Call call) {
    Classification seen =
        PolicyValue.classify(policies, call.tool(), call.actions(), call.input(), form);
    boolean hasCommand = seen.command().isPresent();
    JsonObject details =
        Json.object()
            .with("tool", call.tool())
            .with("command", seen.command().map(Names::brief).orElse(null));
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
          stale();
        }
      }
      String fault = fault(call, act, hasCommand);
      JsonObject about = released(details, act, call.result());
      for (Target target : act.targets()) {
        written(target, act, about, call, fault);
      }
      for (String kind : new TreeSet<>(act.proves())) {
        record(new Proof(kind, true, call.end(), about), call, fault);
      }
    }
    if (hasCommand) {
      boolean ran =
          seen.acts().stream()
              .anyMatch(act -> !act.isOfTool() && act.isDecisive() && !act.tags().isEmpty());
      record(
          new Proof("command", true, call.end(), details),
          call,
          ran ? outcome(call, true) : "was masked");
    }
    if (changed) {
      lastChange = call.end();
      lastChanger = name;
    }
  }

  /** A tool that writes, and does not say what, may have written the workspace. */
  private static boolean changes(Act act, boolean writes) {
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
    Place place = Place.of(target.path(), workspace).orElse(null);
    boolean deletes =
        !act.tags().contains(Tags.WRITE_WORKSPACE) || act.tags().contains(Tags.DELETE);
    if (deletes || target.tree()) {
      files.forEach(
          (file, key) -> {
            if (place == null ? deletes : place.contains(file)) {
              standing.remove(key);
            }
          });
    } else if (place != null) {
      record(new Proof(FILE, true, call.end(), details.with(PATH, target.path())), call, fault);
    }
  }

  /** Notes a result, which stands if there is no fault. */
  private void record(Proof evidence, Receipt receipt, @Nullable String fault) {
    List<Object> key = subject(evidence);
    standing.remove(key);
    if (fault == null) {
      standing.put(key, evidence);
    }
    if (evidence.kind().equals(TEST)) {
      aboutTests = fault == null ? "" : "The last test run " + fault + ". ";
      if (lastChange > receipt.start()) {
        stale();
      }
    }
  }

  private void stale() {
    if (standing.remove(List.<Object>of(TEST)) != null) {
      aboutTests =
          "The tests passed, but '"
              + lastChanger
              + "' may have changed the workspace since they started. ";
    }
  }

  private List<Object> subject(Proof evidence) {
    Map<String, JsonValue> details = evidence.details().members();
    if (evidence.kind().equals(TEST)) {
      return List.of(TEST);
    } else if (evidence.kind().equals(FILE) && details.get(PATH) instanceof JsonString path) {
      Optional<Place> place = Place.of(path.value(), workspace);
      if (place.isPresent()) {
        return files.computeIfAbsent(place.get(), file -> List.of(FILE, file));
      }
    }
    List<String> keys =
        details.containsKey("tag") ? Requirement.BINDINGS : List.of("tool", "command");
    return List.of(
        evidence.kind(), keys.stream().map(key -> Optional.ofNullable(details.get(key))).toList());
  }
}
