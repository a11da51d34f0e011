package dev.writ.core.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.core.journal.Behaviour;
import dev.writ.core.policy.PolicyValue;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EvidenceTest {
  private static final String TESTS = "{requirement: evidence:test}";
  private static final JsonObject ZERO = Json.object().with("exitCode", 0);

  private final List<Receipt> receipts = new ArrayList<>();
  private final List<PolicyValue> policies = new ArrayList<>();

  @Test
  void a_task_in_which_no_test_ran_is_not_done() {
    run("echo 'All tests passed'");
    assertThat(check(TESTS).missing())
        .extracting(Completion.Gap::id)
        .containsExactly("evidence:test");
    assertThat(advice()).startsWith("To meet 'evidence:test', run the tests");
  }

  @Test
  void only_an_exit_code_of_zero_passes_and_the_newest_result_wins() {
    Map<JsonValue, String> results =
        Map.of(
            ZERO.with("exitCode", 1),
            "exited with 1",
            Json.object(),
            "no exit code",
            ZERO.with("exitCode", "0"),
            "no exit code");
    results.forEach(
        (result, why) -> {
          run("mvn test");
          assertThat(check(TESTS).missing()).isEmpty();
          call("bash", ContractTest.command("mvn test"), result);
          assertThat(advice()).contains(why);
        });
    run("mvn test");
    call("process.run", Json.object().with("command", List.of("mvn", "test")), null);
    assertThat(advice()).contains("failed, or was not seen to end");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mvn test",
        "./mvnw -q clean verify",
        "mvn test -DskipTests=false",
        "gradle :a:test",
        "npm test",
        "npm run test:unit -- --ci",
        "npx vitest run",
        "python3 -m pytest -v tests/*.py",
        "uv run pytest",
        "cargo test",
        "go test -v ./...",
        "dotnet test",
        "make test",
        "cd a && CI=1 timeout 60 pytest > log 2>&1",
        "pytest && echo ok",
        "touch a; pytest\n",
        "cd a || exit 1; pytest",
        "(pytest)",
        "bash -lc 'pytest'",
        "set -euo pipefail; pytest | tail",
        "yes | pytest",
        "false || true && pytest",
        "exec pytest",
        "./test.sh",
        "./tests/runtests.py queries",
        "python bin/test sympy/core",
        "bin/test",
        "bash scripts/run-tests.sh",
        "coverage run tests/runtests.py",
        "python -m django test",
        "conda run -n a pytest",
        "tox -e py312",
        "sbt test",
        "mix test",
        "bazel test //...",
        "bundle exec rake test",
        "bin/rails test test/a_test.rb",
        "php artisan test",
        "swift test",
        "deno test",
        "yarn jest",
        "just test",
        "make build test-unit",
        "npm test -- src/watcher.test.js",
        "cmake --build out --target test"
      })
  void a_test_command_whose_exit_code_is_seen_counts(String line) {
    run(line);
    assertThat(check(TESTS).missing()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pytest --help",
        "pytest -x --version",
        "pytest --collect-only",
        "pytest --co -q",
        "python -m pytest -h",
        "mvn verify -DskipTests",
        "mvn test -D maven.test.skip=true",
        "mvn test -fn",
        "mvn -v test",
        "mvn test -Dmaven.test.failure.ignore",
        "MAVEN_ARGS=-DskipTests mvn test",
        "export PYTEST_ADDOPTS='-q --co'; pytest",
        "gradle build -x test",
        "gradle test --dry-run",
        "cargo test --no-run",
        "cargo test -- --list",
        "go test -list .",
        "go test -run '^$'",
        "dotnet test --list-tests",
        "npm test --if-present",
        "npm run test -- --listTests",
        "make -n test",
        "pytest $FLAGS",
        "pytest || true",
        "true || pytest",
        "pytest && echo ok || echo no",
        "pytest | tail",
        "pytest; true",
        "pytest\necho done",
        "pytest &",
        "nohup pytest &",
        "! pytest",
        "echo $(pytest)",
        "echo `pytest`",
        "if pytest; then echo ok; fi",
        "sh -c 'pytest || true'",
        "sh -c pytest | cat",
        "sh -n -c pytest",
        "set -o pipefail; set +o pipefail; pytest | tail",
        "exit 0; pytest",
        "eval exit; pytest",
        "exec true; pytest",
        "trap 'exit 0' EXIT; pytest",
        "pytest() { true; }; pytest",
        "command -v pytest",
        "true | xargs -r pytest",
        "docker run -d image pytest",
        "cat <<EOF\n$(pytest)\nEOF",
        "echo pytest",
        "test -f a",
        "/usr/bin/test -f a",
        "/bin/test -f a",
        "python test.py",
        "python reproduce.py",
        "bash -n run_tests.sh",
        "./run_tests.sh --help",
        "tox -e lint",
        "make test-clean",
        "cmake test",
        "ng run app:deploy",
        "npm run test:watch",
        "latest",
        "pytest && rm a",
        "pytest && ./script"
      })
  void a_command_that_only_looks_like_a_pass_does_not_count(String line) {
    run(line);
    assertThat(check(TESTS).missing()).isNotEmpty();
  }

  @Test
  void a_tools_name_or_a_background_call_proves_nothing_and_a_hosts_word_does() {
    call("run_tests", Json.object(), ZERO);
    call("Bash", ContractTest.command("pytest").with("run_in_background", true), ZERO);
    assertThat(check(TESTS).missing()).isNotEmpty();
    policies.add(
        (PolicyValue)
            Policy.builder()
                .classify("command-prefix:test.sh", "test")
                .classify("tool:run_tests", "test")
                .build());
    run("./test.sh");
    assertThat(check(TESTS).missing()).isEmpty();
    run("./test.sh || true");
    assertThat(advice()).contains("did not show its own exit code");
    call("run_tests", Json.object(), Json.object());
    assertThat(check(TESTS).missing()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sed -i s/a/b/ a", "echo a > a", "rm a", "./script", "git $X", "echo \""})
  void a_later_change_makes_a_pass_stale_even_if_it_failed(String line) {
    run("pytest");
    call("bash", ContractTest.command(line), null);
    assertThat(advice()).startsWith("The tests passed, but '" + line + "' may have changed");
    run("pytest");
    assertThat(check(TESTS).missing()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Edit", "files.write", "a_tool_that_writes"})
  void a_later_edit_makes_an_observed_or_attested_pass_stale(String tool) {
    run("pytest");
    call(tool, Json.object().with("path", "a"), Json.object());
    assertThat(check(TESTS).missing()).isNotEmpty();
    attest("test", Json.object());
    assertThat(check(TESTS).missing()).isEmpty();
    call(tool, Json.object().with("path", "a"), Json.object());
    assertThat(check(TESTS).missing()).isNotEmpty();
  }

  @Test
  void a_read_or_a_refused_call_leaves_a_pass_standing() {
    run("mvn verify");
    run("git diff | head; pytest --version");
    call("Read", Json.object().with("file_path", "a"), Json.object());
    receipts.add(new Receipt.Call("Write", List.of(), true, Json.object(), false, null, 90, 91));
    receipts.add(new Receipt.Call("look_up", List.of(), false, Json.object(), true, ZERO, 92, 93));
    assertThat(check(TESTS).missing()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"1,2,true", "1,11,false", "12,13,false", "1,30,false", "1,9223372036854775807,false"})
  void a_write_must_end_before_the_tests_start(long start, long end, boolean complete) {
    receipts.add(
        new Receipt.Call(
            "bash", List.of(), true, ContractTest.command("pytest"), true, ZERO, 10, 20));
    receipts.add(new Receipt.Call("Write", List.of(), true, Json.object(), true, null, start, end));
    assertThat(check(TESTS).missing().isEmpty()).isEqualTo(complete);
  }

  @ParameterizedTest
  @CsvSource({
    "file,echo a > a",
    "command,ls",
    "test,pytest",
    "api,curl -fsS https://example.com",
    "database,psql -c 'select 1'",
    "real_page,npx playwright screenshot https://example.com a.png",
    "release,npm publish"
  })
  void a_command_gives_its_kind_of_evidence_until_it_fails(String kind, String line) {
    String requirement = "{requirement: evidence:" + kind + "}";
    run(line);
    assertThat(standing("/ws").newest(100))
        .extracting(Proof::kind, proof -> proof.toJson().get("source").asText().equals("observed"))
        .contains(tuple(kind, true));
    call("bash", ContractTest.command(line), ZERO.with("exitCode", 2));
    assertThat(check(requirement).missing()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"file", "command", "test", "api", "database", "real_page", "release", "user"})
  void every_kind_can_be_attested_or_observed_of_a_tool_with_its_tag(String kind) {
    String requirement = "{requirement: it is shown, acceptable_sources: [" + kind + "]}";
    attest(kind, Json.object());
    assertThat(check(requirement).missing()).isEmpty();
    assertThat(standing("/ws").newest(100).get(0).toJson().get("source").asText())
        .isEqualTo("attested");
    attest(kind, Json.object().with("passed", false));
    assertThat(check(requirement).missing()).isNotEmpty();
    receipts.add(
        new Receipt.Call("mine", List.of(kind), true, Json.object(), true, Json.object(), 90, 91));
    assertThat(standing(null).newest(100))
        .containsExactly(new Proof(kind, true, 91, Json.object().with("tool", "mine")));
  }

  @Test
  void an_attestation_of_an_unknown_kind_is_refused() {
    assertThatThrownBy(() -> attest("tests", Json.object()))
        .hasMessageContaining("Unknown kind of evidence");
  }

  @Test
  void a_deleted_file_and_an_unchecked_reply_are_no_evidence() {
    call("Write", Json.object().with("file_path", "/ws/out/a"), Json.object());
    run("rm -r out");
    run("curl https://example.com");
    receipts.add(
        new Receipt.Call(
            "get",
            List.of("api"),
            false,
            Json.object(),
            true,
            Json.object().with("status", 500),
            90,
            91));
    assertThat(standing("/ws").newest(100)).extracting(Proof::kind).containsOnly("command");
  }

  @Test
  void a_release_must_be_the_one_that_is_bound() {
    String bound = "{requirement: evidence:release, repository: a/b, tag: v1}";
    run("gh release create v2 --repo a/b");
    run("gh release create v1 --repo a/c");
    run("gh release create v1");
    run("gh release create v1 --repo a/b --draft");
    attest("release", Json.object().with("tag", "v1"));
    assertThat(check(bound).missing())
        .containsExactly(
            new Completion.Gap(
                "evidence:release:a/b@v1",
                "To meet 'evidence:release', publish the release, naming the repository a/b and the tag v1."));
    run("gh release create -t One v1 -R a/b");
    assertThat(check(bound).missing()).isEmpty();
    attest(
        "release", Json.object().with("repository", "a/b").with("tag", "v1").with("passed", false));
    assertThat(check(bound).missing()).isNotEmpty();
  }

  @Test
  void evidence_that_is_kept_up_to_date_equals_evidence_that_is_worked_out_afresh() {
    List<String> lines =
        List.of(
            "mvn test",
            "touch a",
            "touch out/b",
            "rm -r out",
            "rm $X",
            "ls",
            "gh release create v1");
    ContractValue contract =
        ContractTest.parse("{objective: a, completion_evidence: [" + TESTS + "]}");
    Random random = new Random(17);
    StandingEvidence kept = standing("/ws");
    for (long position = 1; position < 300; position++) {
      // Either a call begins, or a recent one gets its result and so moves to the end.
      Receipt.Call next;
      if (receipts.isEmpty() || random.nextBoolean()) {
        JsonValue input = ContractTest.command(lines.get(random.nextInt(lines.size())));
        next = new Receipt.Call("bash", List.of(), true, input, true, null, position, position);
      } else {
        int index = Math.max(0, receipts.size() - 1 - random.nextInt(6));
        Receipt.Call old = (Receipt.Call) receipts.remove(index);
        kept.remove(old);
        JsonValue result = ZERO.with("exitCode", random.nextInt(4) / 3);
        next =
            new Receipt.Call(
                "bash", List.of(), true, old.input(), true, result, old.start(), position);
      }
      receipts.add(next);
      kept.add(next);
      StandingEvidence fresh = standing("/ws");
      assertThat(kept.snapshot()).as("at %d", position).isEqualTo(fresh.snapshot());
      assertThat(contract.check(kept)).as("at %d", position).isEqualTo(contract.check(fresh));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[INFO] Tests run: 0, Failures: 0, Errors: 0, Skipped: 0",
        "[WARNING] Tests run: 12, Failures: 0, Errors: 0, Skipped: 12",
        "[INFO] No tests to run.",
        "Ran 0 tests in 0.000s\n\nOK",
        "Ran 2 tests in 0.001s\n\nOK (skipped=2)",
        "=== \u001b[33m3 skipped\u001b[0m, 4 deselected in 0.01s ===",
        "ok  \ta/b\t0.002s [no tests to run]\n?   \ta/c\t[no test files]",
        "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 9 filtered out",
        "Tests:       5 skipped, 5 total",
        "  0 passing (1ms)",
        "# tests 0\n# pass 0",
        "0 examples, 0 failures",
        "> Task :test NO-SOURCE",
        "No test matches the given testcase filter"
      })
  void a_run_that_executed_no_test_is_no_pass(String output) {
    call("bash", ContractTest.command("make test"), ZERO.with("stderr", output));
    assertThat(advice()).contains("executed no test");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "[INFO] No tests to run.\n[INFO] Tests run: 12, Failures: 0, Errors: 0, Skipped: 1",
        "=== 10 passed, 3 skipped in 0.01s ===",
        "?   \ta/c\t[no test files]\nok  \ta/b\t(cached)",
        "test result: ok. 20 passed; 0 failed\ntest result: ok. 0 passed; 0 failed",
        "10 examples, 0 failures",
        "Checked 12 cases, 2 skipped",
        "> Task :a:test NO-SOURCE\n> Task :b:test\n"
      })
  void a_run_passes_if_any_of_its_parts_executed_a_test(String output) {
    call("bash", ContractTest.command("make test"), ZERO.with("stdout", output));
    assertThat(check(TESTS).missing()).isEmpty();
  }

  @Test
  void only_the_command_that_a_contract_names_meets_its_requirement() {
    String named = "{requirement: evidence:test, command: uv run check.py --all}";
    for (String other :
        List.of(
            "pytest",
            "uv run check.py",
            "uv run check.py --all --fast",
            "uv run check.py --all || true",
            "uv run check.py --all && touch a")) {
      run(other);
      assertThat(check(named).missing())
          .as(other)
          .singleElement()
          .extracting(Completion.Gap::advice)
          .asString()
          .contains("run exactly 'uv run check.py --all'");
    }
    run("touch a && timeout 60 uv run check.py --all");
    run("pytest -k one");
    assertThat(check(named).missing()).isEmpty();

    call("bash", ContractTest.command("pytest"), ZERO.with("exitCode", 1));
    assertThat(check(named).missing().get(0).advice()).contains("exited with 1");
    run("uv run check.py --all");
    run("touch b");
    assertThat(check(named).missing().get(0).advice()).contains("'touch b' may have changed");
    attest("test", JsonObject.EMPTY);
    assertThat(check(named).missing()).isEmpty();
  }

  @Test
  void an_edit_while_the_named_tests_run_outdates_them() {
    receipts.add(
        new Receipt.Call("bash", List.of(), true, ContractTest.command("./ci"), true, ZERO, 1, 4));
    String named = "{requirement: evidence:test, command: ./ci}";
    assertThat(check(named).missing()).isEmpty();
    receipts.add(
        new Receipt.Call(
            "bash", List.of(), true, ContractTest.command("touch a"), true, ZERO, 2, 3));
    assertThat(check(named).missing()).hasSize(1);
  }

  private void run(String line) {
    call("bash", ContractTest.command(line), ZERO);
  }

  private void call(String tool, JsonValue input, JsonValue result) {
    long start = 2L * receipts.size();
    receipts.add(new Receipt.Call(tool, List.of(), true, input, true, result, start, start + 1));
  }

  private void attest(String kind, JsonObject details) {
    receipts.add(new Receipt.Attestation(kind, details, 2L * receipts.size()));
  }

  private String advice() {
    return check(TESTS).missing().get(0).advice();
  }

  private Completion check(String requirement) {
    return ContractTest.parse("{objective: a, completion_evidence: [" + requirement + "]}")
        .check(standing("/ws"));
  }

  private StandingEvidence standing(String workspace) {
    StandingEvidence standing = new StandingEvidence(policies, workspace, Behaviour.CURRENT);
    receipts.forEach(standing::add);
    return standing;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"cd ../other && mvn test", "cd a/../.. && pytest", "env -C ../other mvn test"})
  void the_tests_of_another_project_are_no_pass(String command) {
    call("bash", ContractTest.command(command), ZERO);
    assertThat(advice()).contains("outside the workspace");

    call("bash", ContractTest.command("cd web/../api && mvn test"), ZERO);
    assertThat(check(TESTS).missing()).isEmpty();
  }
}
