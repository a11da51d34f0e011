package dev.writ.samples.benchmarks;

import dev.writ.core.guard.ContractValue;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.RunFacts;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Contract;
import dev.writ.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/**
 * Times what the gate does to decide about one command line: parsing, classifying, a policy's rules
 * and a contract's. Nothing is run.
 */
final class GuardBenchmark {
  private static final int ROUNDS = 5;
  private static final List<String> LINES =
      List.of(
          "git status",
          "git -C app push origin main",
          "mvn -q test -pl core",
          "npm install --save-dev typescript",
          "grep -rn 'git push' src | head -20",
          "cd app && ./gradlew test 2>&1 | tail -50",
          "sh -c 'A=1 env git push --force'",
          "cat > src/Notes.md <<'EOF'\nDo not git push.\nEOF",
          "find . -name '*.tmp' -exec rm {} +",
          "git commit -m \"Mend $(basename $PWD)\" && gh pr create --fill",
          "curl -fsS https://api.example.com/health",
          "sudo timeout 30 kubectl -n staging delete pod web-0");

  private GuardBenchmark() {}

  static void measure(Bench bench) {
    List<PolicyValue> policies =
        List.of(
            (PolicyValue)
                Policy.parse(
                    "{deny: ['action:destructive'], ask: ['action:external_side_effect']}"));
    ContractValue contract =
        (ContractValue)
            Contract.parse(
                """
        objective: Mend it.
        scope: {include: [src/**], exclude: [src/vendor/**]}
        must_and_must_not: {must_not: ["action:publish", Delete tests]}
        authorization: {requires_user: ["action:install_local"], forbidden: ["command-prefix:git push"]}
        """);
    List<JsonObject> inputs =
        LINES.stream().map(line -> Json.object().with("command", line)).toList();
    List<Sample> rounds = new ArrayList<>();
    for (int round = 0; round <= ROUNDS; round++) {
      double[] micros = new double[Bench.size(20_000) * inputs.size()];
      Set<String> decided = new TreeSet<>();
      for (int i = 0; i < micros.length; i++) {
        JsonObject input = inputs.get(i % inputs.size());
        long start = System.nanoTime();
        var ruling =
            PolicyValue.judge(
                    policies, "bash", List.of(), input, RunFacts.none(Behaviour.CURRENT)::under)
                .and(
                    contract
                        .judge(
                            PolicyValue.classify(
                                policies, "bash", List.of(), input, Behaviour.CURRENT),
                            "/project")
                        .ruling());
        micros[i] = (System.nanoTime() - start) / 1e3;
        decided.add(ruling.decision().toString().toLowerCase(Locale.ROOT));
      }
      Bench.expect("Decisions", List.of("allow", "ask", "deny"), decided);
      rounds.add(new Sample(micros));
    }
    Sample warm = Sample.pooled(rounds.subList(1, rounds.size()));
    Bench.show("p99", warm.percentile(99), "microseconds");
    bench.record("guard", Bench.show("a decision", warm, "microseconds"));
  }
}
