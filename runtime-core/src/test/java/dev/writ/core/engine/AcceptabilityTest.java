package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.replay.Replay;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import dev.writ.verify.Rule;
import java.math.BigDecimal;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AcceptabilityTest extends CompareFixture {
  private static final String ASK = "steps: [{id: ask, uses: ask}]";
  private static final String ASK_AND_PAY =
      """
      steps:
        - {id: ask, uses: ask}
        - {id: pay, needs: [ask], foreach: {items: "${{ steps.ask.output }}", maxItems: 3}, uses: pay, with: {to: "${{ item }}", amount: 5}}
      """;
  private static final String BRANCH =
      """
      steps:
        - {id: ask, uses: ask}
        - {id: more, needs: [ask], when: steps.ask.output, uses: value, with: 1}
      """;

  /** Each statement has evidence of its own, so that it passes verification. */
  private static JsonObject claiming(String... statements) {
    List<Evidence> evidence =
        Stream.of(statements)
            .map(text -> Evidence.of("e" + text.hashCode(), "notes", text))
            .toList();
    return Json.object()
        .with("evidence", evidence)
        .with(
            "claims",
            evidence.stream()
                .map(
                    each ->
                        Claim.of("c" + each.id(), each.text(), BigDecimal.ONE)
                            .citing(each, each.text()))
                .toList());
  }

  @Test
  void only_an_exact_match_minds_other_wording() {
    assertSame(compare(tolerating(EXACT, ASK), "Fine", "Fine"));
    assertDiffers(
        compare(tolerating(EXACT, ASK), "Fine", "Good"),
        "step ask, at calls['ask#1'].output\n  recorded: \"Fine\"\n  compared: \"Good\"");
    assertSame(compare(tolerating(INVARIANT, ASK), "Fine", "Fine"));
    assertTolerated(
        compare(tolerating(INVARIANT, ASK), "Fine", "Good"),
        "invariant_preserving allows 1 difference",
        "\"Good\"");
    assertTolerated(
        compare(tolerating(STATISTICAL, ASK), "Fine", "Good"),
        "statistically_bounded allows",
        "Neither run makes a claim");
  }

  @Test
  void only_statistical_bounds_allow_another_path() {
    assertDiffers(compare(tolerating(EXACT, BRANCH), true, false), "step more, at status");
    assertDiffers(
        compare(tolerating(INVARIANT, BRANCH), true, false), "step more, at status", "skipped");
    assertTolerated(compare(tolerating(STATISTICAL, BRANCH), true, false), "allows 2 difference");
  }

  @ParameterizedTest
  @ValueSource(strings = {INVARIANT, STATISTICAL})
  void writes_must_be_the_same_in_any_order(String replay) {
    Flow flow = tolerating(replay, ASK_AND_PAY);

    assertTolerated(
        compare(flow, List.of("ana", "bo"), List.of("bo", "ana"), ledger.tool()), "allows");
    assertDiffers(
        compare(flow, List.of("ana", "bo"), List.of("eve", "ana"), ledger.tool()),
        "step pay[0], at writes.pay.to\n  recorded: \"bo\"\n  compared: \"eve\"");
    assertDiffers(
        compare(flow, List.of("ana"), List.of("ana", "ana"), ledger.tool()),
        "writes.pay\n  recorded: nothing");
    assertDiffers(
        compare(flow, List.of("ana", "ana"), List.of("ana"), ledger.tool()), "compared: nothing");
  }

  @Test
  void only_an_exact_match_minds_another_attempt() {
    String body =
        "steps: [{id: pay, uses: pay, with: {to: ana, amount: 5}, retry: {attempts: 2, backoff: 1ms}}]";
    AtomicInteger calls = new AtomicInteger();
    Tool<?> flaky =
        Ledger.tool(
            EffectKind.ONCE,
            (payment, call) -> {
              if (calls.incrementAndGet() % 3 == 2) {
                throw ToolException.notApplied("Busy");
              }
              return new Ledger.Receipt(1);
            });
    Function<String, Replay> twice =
        replay -> {
          Writ writ =
              open(
                  builder ->
                      builder.store(Store.inMemory()).clock(Clock.systemUTC()).register(flaky));
          return compare(
              run(writ, tolerating(replay, body)),
              writ.start(tolerating(replay, body), RunId.of("r2"), Map.of()).await());
        };

    assertDiffers(twice.apply(EXACT), "step pay~1", "step pay~2");
    assertTolerated(twice.apply(INVARIANT), "allows");
  }

  @ParameterizedTest
  @ValueSource(strings = {EXACT, INVARIANT, STATISTICAL})
  void inputs_and_the_ending_must_always_be_the_same(String replay) {
    Flow flow =
        tolerating(
            replay,
            """
        inputs: {n: {default: 1}}
        steps: [{id: ask, uses: ask}, {id: check, needs: [ask], uses: assert, with: {that: steps.ask.output}}]
        """);

    assertDiffers(compare(flow, true, false), "the run, at status", "failed");
    assertDiffers(
        compare(
            fresh(flow, asking(true)),
            fresh(RunRequest.of(flow, ID).inputs(Map.of("n", 2)), asking(true))),
        "inputs.n");
  }

  @ParameterizedTest
  @ValueSource(strings = {INVARIANT, STATISTICAL})
  void verification_must_decide_the_same(String replay) {
    Flow flow =
        tolerating(
            replay,
            """
        verification: {onFailure: record}
        steps: [{id: ask, uses: ask, verify: [short]}]
        """);

    assertDiffers(
        compare(flow, "Fine", "Much too long", Rule.expression("short", "size(output) < 5")),
        "step ask, at verification.after\n  recorded: \"pass\"\n  compared: \"fail\"");
  }

  @Test
  void invariants_include_every_claim_however_it_is_spelt() {
    Flow flow = tolerating(INVARIANT, ASK);

    assertTolerated(
        compare(flow, claiming("Ice floats.", "It is -5"), claiming("it is  -5.", "ICE floats")),
        "allows");
    assertDiffers(
        compare(flow, claiming("Ice floats.", "It is -5"), claiming("Ice floats.", "It is 5")),
        "\"unshared\":[\"It is -5\"]",
        "\"overlap\":0.3333");
  }

  @Test
  void claims_must_overlap_by_the_declared_share() {
    JsonObject first = claiming("One", "Two", "Three");
    JsonObject second = claiming("One", "Two", "Four");

    assertTolerated(
        compare(tolerating(STATISTICAL + ", minClaimOverlap: 0.5", ASK), first, second), "allows");
    assertDiffers(
        compare(tolerating(STATISTICAL + ", minClaimOverlap: 0.51", ASK), first, second),
        "\"overlap\":0.5,");
    assertDiffers(compare(tolerating(STATISTICAL, ASK), first, second), "\"minOverlap\":0.8");
    assertDiffers(compare(tolerating(STATISTICAL, ASK), first, claiming()), "\"overlap\":0,");
  }

  @Test
  void contradictions_may_grow_by_the_declared_number() {
    JsonObject first = claiming("Ice floats", "Lead is heavy", "Tin is soft");
    String loose = STATISTICAL + ", minClaimOverlap: 0";

    assertDiffers(
        compare(tolerating(loose, ASK), first, claiming("Lead is not heavy")),
        "at contradictions",
        "\"delta\":1",
        "Lead is not heavy");
    assertTolerated(
        compare(
            tolerating(loose + ", maxContradictionDelta: 1", ASK),
            first,
            claiming("Lead is not heavy")),
        "allows");
    assertDiffers(
        compare(
            tolerating(loose + ", maxContradictionDelta: 1", ASK),
            first,
            claiming("Lead is not heavy", "Tin is never soft")),
        "\"delta\":2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      acceptability: exact | Expected one of
      strictness: 1 | Expected text
      minClaimOverlap: 0.5 | Only 'acceptability: statistically_bounded'
      acceptability: invariant_preserving, maxContradictionDelta: 0 | Only 'acceptability: statistically_bounded'
      acceptability: statistically_bounded, minClaimOverlap: 80 | a number from 0 to 1
      acceptability: statistically_bounded, maxContradictionDelta: -1 | a whole number
      environment: [jdk] | arch, java, os
      environment: java | a list
      tolerance: 1 | Unknown key
      """)
  void a_tolerance_that_would_be_ignored_is_refused(String replay, String message) {
    assertRefused(ErrorCode.INVALID_MANIFEST, () -> open(asking(1)).plan(tolerating(replay, ASK)))
        .contains(message);
  }

  @Test
  void defaults_leave_the_digest_alone() {
    Writ writ = open(asking(1));

    assertThat(
            writ.plan(
                    tolerating(
                        "acceptability: exact_match, strictness: strict, environment: []", ASK))
                .digest())
        .isEqualTo(writ.plan(flow(ASK)).digest());
  }
}
