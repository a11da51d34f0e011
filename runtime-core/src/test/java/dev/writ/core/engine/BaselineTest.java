package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.core.verify.Negations;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class BaselineTest extends EngineFixture {
  private static final Evidence MANUAL =
      Evidence.of("e1", "manual.md", "The valve opens at\n 40 bar. It is made of steel.");
  private static final Claim VALVE =
      claim("c1", "The valve opens at 40 bar.").citing(MANUAL, "opens at 40 bar");
  private static final Tool<JsonValue> SEARCH =
      Tool.read("search", JsonValue.class, query -> Map.of("evidence", List.of(MANUAL)));
  private static final JsonValue ANSWER = Json.parse("{\"type\":\"object\"}");

  private static Claim claim(String id, String statement) {
    return Claim.of(id, statement, new BigDecimal("0.9"));
  }

  private static String answer(Claim... claims) {
    return Json.object().with("claims", List.of(claims)).toString();
  }

  private Run check(List<Evidence> evidence, Object... claims) {
    Step<JsonValue> reason = work((input, context) -> Map.of("claims", List.of(claims)));
    Flow flow = flow("inputs: {evidence: {}}\nsteps: [{id: work, uses: work}]");
    Run run = open(reason).start(flow, ID, Map.of("evidence", evidence)).await();
    assertReplays(run, reason);
    return run;
  }

  private static List<String> failedRules(Run run) {
    return run.verifications().get(0).ballots().stream()
        .filter(ballot -> ballot.vote().result() == Vote.Result.FAIL)
        .map(Verification.Ballot::rule)
        .toList();
  }

  @Test
  void a_well_founded_claim_passes_every_rule_without_being_asked_to() {
    Run run = check(List.of(MANUAL), VALVE, claim("c2", "It is a safety valve.").supportedBy("c1"));

    assertSucceeded(run);
    assertThat(run.certifiable()).isTrue();
    assertThat(run.verifications())
        .singleElement()
        .satisfies(decision -> assertThat(decision.ballots()).hasSize(8));
    assertThat(run.verifications().get(0).policy())
        .isEqualTo(
            run.events().get(0).data().get("verification").asObject().get("fingerprint").asText());
  }

  static Stream<Object[]> faults() {
    Evidence altered =
        Evidence.fromJson(MANUAL.toJson().with("text", "The valve opens at 40 bar, or not."));
    Claim unhashed =
        Claim.fromJson(
            VALVE
                .toJson()
                .with("citations", List.of(Map.of("evidence", "e1", "quote", "opens at 40 bar"))));
    return Stream.of(
        fault("claims.evidence", List.of(MANUAL), claim("c1", "So it is.")),
        fault("claims.evidence", List.of(), VALVE),
        fault("claims.evidence", List.of(MANUAL), VALVE.supportedBy("c9")),
        fault(
            "claims.quotes",
            List.of(MANUAL),
            claim("c1", "It opens at 50.").citing(MANUAL, "opens at 50 bar")),
        fault("claims.quotes", List.of(MANUAL), claim("c1", "It opens.").citing(MANUAL, " ")),
        fault("claims.hashes", List.of(altered), unhashed),
        fault(
            "claims.hashes",
            List.of(Evidence.of("e1", "manual.md", "Now it opens at 40 bar.")),
            VALVE),
        fault(
            "claims.ids",
            List.of(MANUAL),
            VALVE,
            claim("c1", "It is steel.").citing(MANUAL, "steel")),
        fault(
            "claims.ids",
            List.of(MANUAL, Evidence.of("e1", "other.md", "That one opens at 40 bar.")),
            unhashed),
        fault(
            "claims.confidence",
            List.of(MANUAL),
            Claim.fromJson(VALVE.toJson().with("confidence", 90))),
        fault(
            "claims.circularity",
            List.of(MANUAL),
            claim("a", "One.").supportedBy("b"),
            claim("b", "Two.").supportedBy("a")),
        fault("claims.circularity", List.of(MANUAL), claim("a", "One.").supportedBy("a")),
        fault(
            "claims.contradiction",
            List.of(MANUAL),
            claim("a", "It is steel.").citing(MANUAL, "steel"),
            claim("b", "It isn't steel!").citing(MANUAL, "steel")));
  }

  private static Object[] fault(String rule, List<Evidence> evidence, Claim... claims) {
    return new Object[] {rule, evidence, List.of(claims)};
  }

  @ParameterizedTest
  @MethodSource("faults")
  void each_fault_fails_its_own_rule_and_no_other(
      String rule, List<Evidence> evidence, List<Claim> claims) {
    Run run = check(evidence, claims.toArray());

    assertEnded(run, RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED);
    assertThat(failedRules(run)).containsExactly("writ." + rule);
  }

  @ParameterizedTest
  @CsvSource({
    "Das Ventil ist dicht,Das Ventil ist nicht dicht,true",
        "Es hat eine Feder,Es hat keine Feder,true", "阀门是钢的,阀门不是钢的,true",
    "It can open,It cannot open,true", "It is not open,It is never open,false",
        "It is open,It is not closed,false"
  })
  void a_contradiction_is_the_same_words_with_a_negation(
      String one, String other, boolean expected) {
    assertThat(Negations.contradict(claim("a", one), claim("b", other))).isEqualTo(expected);
  }

  @Test
  void a_malformed_claim_beside_a_real_one_fails() {
    assertEnded(
            check(List.of(MANUAL), VALVE, Map.of("id", "c2")),
            RunStatus.FAILED,
            ErrorCode.VERIFICATION_FAILED)
        .contains("statement");
  }

  @Test
  void claims_and_forged_evidence_are_checked_where_a_value_step_lifts_them() {
    Writ writ =
        open(
            work(
                (input, context) ->
                    Map.of(
                        "evidence",
                        List.of(MANUAL),
                        "inner",
                        Map.of(
                            "claims",
                            List.of(VALVE),
                            "evidence",
                            List.of(Map.of("id", "e1", "text", "Made up."))))));
    Flow flow =
        flow(
            "steps: [{id: work, uses: work}, {id: lift, needs: [work], uses: value, with: '${{ steps.work.output.inner }}'}]");

    Run run = run(writ, flow);

    assertEnded(run, RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED).contains("Step lift");
    assertThat(failedRules(run)).containsExactly("writ.claims.hashes");
  }

  @Test
  void an_insurers_claims_are_none_of_its_business() {
    Run run = check(List.of(), Map.of("id", 7, "statement", "My roof leaks."));

    assertSucceeded(run);
    assertThat(run.verifications()).isEmpty();
  }

  @Test
  void an_agent_with_a_fabricated_quote_is_sent_back_with_the_reason() {
    Script model =
        new Script(
            calls(new RequestedCall("1", "search", "{}")),
            says(answer(claim("c1", "50").citing(MANUAL, "at 50 bar"))),
            says(answer(VALVE)));
    Agent agent = model.agent(SEARCH).returns(ANSWER);

    Run run = open(agent).start(agent, ID, "When?").await();

    assertSucceeded(run);
    assertThat(run.verifications())
        .extracting(Verification::step, Verification::consequence)
        .containsExactly(
            tuple("agent", "sent_back"),
            tuple("agent", "accepted"),
            tuple("writ.verify", "accepted"));
    assertThat(model.requests.get(2).messages())
        .last()
        .extracting(Message::text)
        .asString()
        .contains("\"at 50 bar\", which does not occur in 'e1'");
    assertThat(run.certifiable()).isTrue();
    assertReplays(run, agent);
  }

  @Test
  void evidence_that_a_model_wrote_is_not_evidence() {
    Script model =
        new Script(
            says(
                Json.object()
                    .with("claims", List.of(VALVE))
                    .with("evidence", List.of(MANUAL))
                    .toString()));
    Agent agent = model.agent().returns(ANSWER);

    Run run = open(agent).start(agent, ID, "When?").await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED)
        .contains("not among the evidence", "not what any source gave");
    assertThat(model.requests).hasSize(3);
  }

  @Test
  void a_retry_still_knows_the_evidence_of_a_step_that_it_reuses() {
    Agent agent =
        new Script(calls(new RequestedCall("1", "search", "{}")), says(answer(VALVE)))
            .agent(SEARCH)
            .returns(ANSWER);
    AtomicInteger tries = new AtomicInteger();
    Writ writ = open(agent, work((input, context) -> 1 / tries.getAndIncrement()));
    Flow flow =
        flow(
            """
        steps: [{id: ask, uses: "agent:clerk", with: {prompt: When}}, {id: work, needs: [ask], uses: work}]
        outputs: {answer: "${{ steps.ask.output }}"}
        """);
    assertEnded(run(writ, flow), RunStatus.FAILED, ErrorCode.STEP_FAILED);

    Run retry = writ.derive(Derivation.retry(ID), "ana", "").await();

    assertSucceeded(retry);
    assertThat(retry.steps().get(0).reused()).isTrue();
    assertThat(retry.verifications()).extracting(Verification::step).containsExactly("writ.verify");
  }

  @Test
  void required_evidence_must_be_cited_by_the_outputs() {
    Writ writ =
        open(
            work(
                (input, context) -> Map.of("claims", List.of(VALVE), "evidence", List.of(MANUAL))));
    String manifest =
        "verification: {requiredEvidence: [%s]}\nsteps: [{id: work, uses: work}]\noutputs: {answer: '${{ steps.work.output }}'}";

    assertSucceeded(run(writ, flow(manifest.formatted("'manual*', e1"))));
    assertEnded(
            writ.start(flow(manifest.formatted("law.md")), RunId.of("r2"), Map.of()).await(),
            RunStatus.FAILED,
            ErrorCode.VERIFICATION_FAILED)
        .contains("cites law.md");
  }

  @Test
  void an_artifact_that_is_damaged_before_the_end_fails_the_run() {
    Store files =
        new Store() {
          @Override
          public Journal journal() {
            return store.journal();
          }

          @Override
          public ArtifactStore artifacts() {
            return ArtifactStore.inFolder(folder.resolve("bytes"));
          }

          @Override
          public void close() {}
        };
    Tool<JsonValue> rot =
        Tool.once(
            "rot",
            JsonValue.class,
            input -> {
              try (Stream<Path> all = Files.walk(folder.resolve("bytes"))) {
                return Files.writeString(
                        all.filter(Files::isRegularFile).findAny().orElseThrow(), "other")
                    .toString()
                    .length();
              }
            });
    Flow flow =
        flow(
            "steps: [{id: a, uses: artifacts.write, with: {name: a, text: text}}, {id: b, needs: [a], uses: rot}]");

    Run run = run(open(builder -> builder.store(files).register(rot)), flow);

    assertEnded(run, RunStatus.FAILED, ErrorCode.VERIFICATION_FAILED).contains("is damaged");
    assertThat(failedRules(run)).containsExactly("writ.artifacts.intact");
    assertReplays(run, rot);
  }

  @Test
  void a_store_that_fails_while_an_artifact_is_checked_fails_no_run() {
    FaultyStore faulty = new FaultyStore(store);
    Tool<JsonValue> jolt =
        Tool.once(
            "jolt",
            JsonValue.class,
            input -> {
              faulty.artifactsFail = () -> faulty.faults.get() == 0;
              return "done";
            });
    Flow flow =
        flow(
            "steps: [{id: a, uses: artifacts.write, with: {name: a, text: text}}, {id: b, needs: [a], uses: jolt}]");

    Run run = run(open(builder -> builder.store(faulty).register(jolt)), flow);

    assertThat(faulty.faults).hasValue(1);
    assertSucceeded(run);
    assertReplays(run, jolt);
  }

  @Test
  void turning_the_baseline_off_costs_the_certificate() {
    Run run =
        run(
            open(work((input, context) -> Map.of("claims", List.of(VALVE)))),
            flow("verification: {baseline: false}\nsteps: [{id: work, uses: work}]"));

    assertSucceeded(run);
    assertThat(run.caveats()).containsExactly("The baseline rules were turned off.");
  }
}
