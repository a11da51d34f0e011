package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import dev.writ.policy.Contract;
import dev.writ.run.Audit;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shell here only notes what it is given. */
class GuardTest extends EngineFixture {
  private static final String TERMS =
      """
      {"objective": "Mend the parser", "scope": {"include": ["src/**"]},
       "must_and_must_not": {"must_not": ["action:publish", "Touch the vendored code"]},
       "authorization": {"requires_user": ["action:install_local"]},
       "completion_evidence": [{"requirement": "evidence:test"}]}""";
  private static final Contract CONTRACT = Contract.parse(TERMS);

  record Line(String command) {}

  private final List<String> ran = new CopyOnWriteArrayList<>();
  private final Tool<Line> bash =
      Tool.once(
          "bash",
          Line.class,
          line -> {
            ran.add(line.command());
            return Map.of("exitCode", line.command().contains("Broken") ? 1 : 0);
          });

  private static Script.Turn runs(String command) {
    return calls(new RequestedCall("1", "bash", Json.from(new Line(command)).toString()));
  }

  private Run code(Script model) {
    Agent agent = model.agent(bash).contract(CONTRACT);
    Run run = open(agent).start(agent, ID, "Go").await();
    assertReplays(run, agent);
    return run;
  }

  @Test
  void an_agent_is_denied_a_push_and_sent_back_until_the_tests_have_run() {
    Script model =
        new Script(runs("git -C . push"), says("All tests pass."), runs("mvn test"), says("Done"));

    Run run = code(model);

    assertSucceeded(run);
    assertThat(ran).containsExactly("mvn test");
    assertThat(model.lastResults().get(0).text()).contains("denied", "action:publish");
    assertThat(model.requests.get(2).messages())
        .last()
        .extracting(Message::text)
        .asString()
        .contains("evidence:test");
    assertThat(run.certifiable()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ls",
        "mvn test -Dtest=Broken",
        "mvn test || true",
        "mvn test && touch src/A.java",
        "mvn -DskipTests verify"
      })
  void words_are_no_evidence(String command) {
    Script model = new Script(runs(command), says("All tests passed."));

    assertEnded(code(model), RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED)
        .contains("evidence:test");
    assertThat(model.requests).hasSize(4);
  }

  @Test
  void an_edit_after_the_tests_makes_their_pass_stale() {
    assertEnded(
            code(new Script(runs("mvn test"), runs("echo x > src/A.java"), says("Done"))),
            RunStatus.FAILED,
            ErrorCode.VERIFICATION_FAILED)
        .contains("may have changed the workspace");
  }

  @Test
  void a_risky_call_comes_back_with_the_contracts_prose() {
    Script model = new Script(runs("rm src/Old.java"), runs("mvn test"), says("Done"));

    assertSucceeded(code(model));
    assertThat(model.lastResults())
        .extracting(result -> result.text().contains("You must not: Touch the vendored code"))
        .containsExactly(true, false);
  }

  @Test
  void receipts_survive_a_restart_and_the_contract_stays_the_first_one() {
    Script model =
        new Script(runs("npm install"), runs("git push"), runs("mvn test"), says("Done"));
    Agent agent = model.agent(bash).contract(CONTRACT);
    Run waiting = open(agent).start(agent, ID, "Go").await();

    Run run =
        reopen(agent.contract(Contract.parse("objective: Anything")))
            .approve(onlyWait(waiting), "ana")
            .await();

    assertSucceeded(run);
    assertThat(ran).containsExactly("npm install", "mvn test");
  }

  @Test
  void shadow_records_what_it_would_have_done() {
    Agent agent = new Script(runs("git push"), says("Done")).agent(bash).contract(CONTRACT);

    Run run = open(agent).start(RunRequest.of(agent, ID, "Go").shadowGuard()).await();

    assertSucceeded(run);
    assertThat(ran).containsExactly("git push");
    assertThat(run.audit().findings())
        .extracting(Audit.Finding::kind)
        .containsExactly("shadow", "verification");
    assertThat(run.caveats()).singleElement().asString().contains("shadowed");
    assertReplays(run, agent);
  }

  @Test
  void a_flows_contract_binds_plain_steps_and_takes_the_hosts_word() {
    Writ writ = open(bash);
    Flow flow =
        flow(
            "contract: "
                + TERMS.replace("\n", "")
                + "\nsteps: [{id: a, uses: bash, with: {command: npm install}}, {id: b, needs: [a], uses: sleep, with: {for: 1d}}]");
    writ.approve(onlyWait(run(writ, flow)), "ana").await();
    writ.approve(onlyWait(writ.start(flow, RunId.of("r2"), Map.of()).await()), "ana").await();

    writ.attest(ID, "test", Map.of("build", 17), "ci");
    clock.advance(Duration.ofDays(2));

    assertSucceeded(writ.resume(ID).await());
    assertEnded(
        writ.resume(RunId.of("r2")).await(), RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED);
    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.attest(ID, "test", Map.of(), "ci"))
        .contains("has finished");
    assertReplays(writ.run(ID), bash);
  }

  @Test
  void a_manifests_agent_is_sent_back_by_its_own_contract_or_the_flows() {
    Script model = new Script(says("Done"), runs("mvn test"), says("Done"));
    Writ writ = open(bash, model);
    String contract = "contract: " + TERMS.replace("\n", "");
    String manifest =
        "%s\nmodels: {m: {provider: script}}\nagents: {a: {model: m, tools: [bash], %s}}\nsteps: [{id: a, uses: 'agent:a', with: {prompt: Go}}]";

    assertSucceeded(run(writ, flow(manifest.formatted(contract, ""))));
    assertSucceeded(
        writ.start(flow(manifest.formatted("", contract)), RunId.of("r2"), Map.of()).await());
    assertThat(ran).hasSize(2);
    assertRefused(
            ErrorCode.INVALID_MANIFEST,
            () ->
                writ.plan(
                    flow(
                        manifest.formatted(
                            "", contract.replace("action:publish", "action:pubish")))))
        .contains("pubish");
  }

  @Test
  void an_outside_harness_shares_its_evidence_across_processes() {
    Observation first = open().observe(ObserveRequest.named("guard").contract(CONTRACT), ID);
    assertThat(
            Stream.of("sh -c 'git push'", "pip install x", "echo 'git push'", "mvn test")
                .map(line -> first.call("1", "bash", new Line(line)).decision()))
        .containsExactly("deny", "ask", "allow", "allow");
    assertThat(first.done().missing()).containsOnlyKeys("evidence:test");
    first.result("1", Map.of("exitCode", 0));

    Observation second =
        reopen()
            .observe(
                ObserveRequest.named("guard").contract(Contract.parse("objective: Anything")), ID);

    assertThat(second.contract()).contains(CONTRACT.fingerprint());
    assertThat(second.done().isComplete()).isTrue();
    assertThat(second.done().evidence())
        .anyMatch(
            evidence ->
                evidence.toString().contains("\"kind\":\"test\"")
                    && evidence.toString().contains("observed"));
    assertThat(second.call("2", "Edit", Map.of("file_path", "pom.xml")).decision())
        .isEqualTo("deny");
    assertThat(second.done().isComplete()).isTrue();
    assertThat(second.call("3", "Edit", Map.of("file_path", "src/A.java")).decision())
        .isEqualTo("allow");
    assertThat(second.done().isComplete()).isFalse();
    assertThat(second.run().status()).isEqualTo(RunStatus.WAITING);
    assertReplays(second.run());
    assertReplays(second.finish("Done"));
  }

  @Test
  void an_agent_keeps_its_contract_inside_another_step() {
    Agent agent = new Script(runs("git push"), says("Done")).agent(bash).contract(CONTRACT);
    Step<JsonValue> outer =
        Step.of(
                "work",
                JsonValue.class,
                (input, context) -> context.call("agent:clerk", Map.of("prompt", "Go")))
            .tools(agent);

    assertEnded(run(open(outer), WORK), RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED);
    assertThat(ran).isEmpty();
  }

  @Test
  void a_flows_contract_binds_its_compensation() {
    Writ writ = open(bash);
    run(
        writ,
        flow(
            "contract: "
                + TERMS.replace("\n", "")
                + "\nsteps: [{id: a, uses: bash, with: {command: mvn test}, compensate: {uses: bash, with: {command: git push}}}]"));

    assertEnded(
        writ.derive(Derivation.compensate(ID), "ana", "").await(),
        RunStatus.FAILED,
        ErrorCode.DENIED);
  }

  @Test
  void a_tool_that_nobody_knows_makes_a_pass_stale() {
    Observation harness = open().observe(ObserveRequest.named("guard").contract(CONTRACT), ID);
    harness.call("1", "bash", new Line("mvn test"));
    harness.result("1", Map.of("exitCode", 0));

    harness.call("2", "Read", Map.of("file_path", "src/A.java"));
    assertThat(harness.done().isComplete()).isTrue();
    harness.call("3", "frobnicate", Map.of());
    assertThat(harness.done().isComplete()).isFalse();
  }

  @Test
  void without_a_contract_the_guard_only_advises() {
    Observation harness = open().observe(ObserveRequest.named("guard"), ID);

    Effect push = harness.call("1", "bash", new Line("git push"));

    assertThat(push.decision()).isEqualTo("allow");
    assertThat(push.reminders()).singleElement().asString().contains("publish");
    assertThat(harness.call("2", "bash", new Line("ls")).reminders()).isEmpty();
    assertThat(harness.done().isComplete()).isTrue();
  }
}
