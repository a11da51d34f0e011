package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Vote;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Invocation;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.verify.Rule;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What the host lacks blocks a run. It fails nothing, and puts nothing in doubt that was not sent.
 */
class HostTroubleTest extends EngineFixture {
  private static final AtomicReference<Error> TROUBLE = new AtomicReference<>();
  private static final Flow USE = flow("steps: [{id: a, uses: use, with: {text: x}}]");

  record Plain(String text) {}

  record Fragile(String text) {
    Fragile {
      strike();
    }
  }

  private static boolean strike() {
    if (TROUBLE.get() != null) {
      throw TROUBLE.get();
    }
    return false;
  }

  static Stream<Object[]> places() {
    Map<String, Component> places = new TreeMap<>();
    Step<Plain> step = Step.of("inner", Plain.class, (input, context) -> strike());
    places.put("a step", Step.of("use", Plain.class, (input, context) -> strike()));
    places.put(
        "a step that wraps it",
        Step.of(
            "use",
            Plain.class,
            (input, context) -> {
              try {
                return strike();
              } catch (Error e) {
                throw new ExecutionException(e);
              }
            }));
    places.put(
        "a step that another calls",
        Step.of(
                "use",
                Plain.class,
                (input, context) -> context.callAll(List.of(Invocation.of("inner", input))).size())
            .tools(step));
    places.put("a read", Tool.read("use", Plain.class, input -> strike()));
    places.put("a keyed write", Tool.keyed("use", Plain.class, (input, call) -> strike()));
    places.put(
        "a result",
        Tool.read("use", Plain.class, input -> (Json.Convertible) () -> Json.from(strike())));
    places.put("a constructor", Tool.once("use", Fragile.class, (Fragile input) -> 1));
    places.put(
        "a condition",
        Tool.once("use", Plain.class, (Plain input) -> 1).askWhen(input -> strike()));
    return places.entrySet().stream()
        .flatMap(
            place ->
                Stream.of(
                        new OutOfMemoryError("Java heap space"),
                        new NoClassDefFoundError("bank/Client"))
                    .map(error -> new Object[] {place.getKey(), error, place.getValue()}));
  }

  @AfterEach
  void mend() {
    TROUBLE.set(null);
  }

  @ParameterizedTest(name = "{1} in {0}")
  @MethodSource("places")
  void an_error_of_the_jvm_blocks_the_run_however_often_it_is_resumed(
      String place, Error error, Component code) {
    TROUBLE.set(error);
    Writ writ = open(code);
    assertEnded(run(writ, USE), RunStatus.BLOCKED, ErrorCode.HOST_FAILED)
        .contains(error.getMessage());
    for (int i = 0; i < 4; i++) {
      assertEnded(writ.resume(ID).await(), RunStatus.BLOCKED, ErrorCode.HOST_FAILED);
    }
    mend();

    Run run = reopen(code).resume(ID).await();

    assertSucceeded(run);
    assertReplays(run, code);
  }

  @Test
  void an_error_in_a_verification_rule_is_no_verdict() {
    TROUBLE.set(new OutOfMemoryError());
    Writ writ = open(Rule.of("fine", subject -> strike() ? Vote.fail("No") : Vote.pass()));
    Flow checked = flow("steps: [{id: a, uses: value, with: 1, verify: [fine]}]");

    assertEnded(run(writ, checked), RunStatus.BLOCKED, ErrorCode.HOST_FAILED);
    mend();
    assertSucceeded(writ.resume(ID).await());
  }

  @Test
  void an_error_inside_a_write_that_must_not_be_repeated_is_a_doubt() {
    TROUBLE.set(new OutOfMemoryError());

    assertThat(run(open(Tool.once("use", Plain.class, (Plain input) -> strike())), USE).doubts())
        .hasSize(1);
  }

  @Test
  void a_stack_overflow_is_the_steps_own_failure() {
    TROUBLE.set(new StackOverflowError());

    assertEnded(
        run(open(Step.of("use", Plain.class, (input, context) -> strike())), USE),
        RunStatus.FAILED,
        ErrorCode.STEP_FAILED);
  }

  @ParameterizedTest
  @EnumSource(EffectKind.class)
  void a_secret_that_goes_missing_inside_a_step_blocks_the_run_until_it_is_back(EffectKind kind) {
    Secrets secrets = new Secrets("made-up-key");
    Tool<Plain> use =
        Tool.of("use", kind, Plain.class, (input, call) -> call.secret(Secrets.KEY).length())
            .secrets(Secrets.KEY);
    AtomicBoolean first = new AtomicBoolean(true);
    Writ writ =
        open(
            secrets,
            work(
                (input, context) -> {
                  secrets.value = first.getAndSet(false) ? null : secrets.value;
                  return context.call(use, new Plain("x"));
                },
                use));

    assertEnded(run(writ, WORK), RunStatus.BLOCKED, ErrorCode.SECRET_MISSING);
    assertEnded(writ.resume(ID).await(), RunStatus.BLOCKED, ErrorCode.SECRET_MISSING);
    secrets.value = "made-up-key";
    assertSucceeded(writ.resume(ID).await());
  }

  @Test
  void an_intent_whose_append_seemed_to_fail_is_no_doubt() throws InterruptedException {
    FaultyStore faulty = new FaultyStore(store);
    AtomicInteger left = new AtomicInteger(4);
    faulty.failsAfter =
        entries ->
            entries.stream().anyMatch(entry -> entry.type().equals("effect.intent"))
                && left.getAndDecrement() > 0;
    CountDownLatch ended = new CountDownLatch(1);
    Writ writ =
        open(
            builder ->
                builder.store(faulty).register(ledger.tool()).listener(on("run.succeeded", ended)));

    writ.start(PAY, ID, Map.of());

    ended.await();
    assertThat(types(writ.run(ID)))
        .doesNotContain("effect.in_doubt")
        .filteredOn("effect.withdrawn"::equals)
        .hasSize(4);
    assertThat(ledger.rows).hasSize(1);
  }
}
