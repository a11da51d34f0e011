package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import dev.writ.policy.Secret;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Vote;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import dev.writ.verify.Rule;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A model is told only what was meant for it. */
class ToldToModelTest extends AgentFixture {
  private static final String PRIVATE = "bob@example.com";
  private static final String KEY = "made-up-key";

  private final Script model =
      new Script(calls(new RequestedCall("1", "use", "{\"text\":\"x\"}")), says("Sorry"));
  private final Secrets secrets = new Secrets(KEY);

  record Plain(String text) {}

  record LookingUp(String text) {
    LookingUp {
      leak();
    }
  }

  record Picky(String text) {
    Picky {
      if (text.length() < 3) {
        throw new IllegalArgumentException("Give three letters");
      }
    }
  }

  private static <T> T leak() {
    throw new IllegalStateException("db", new SQLException("Key (email)=(" + PRIVATE + ") exists"));
  }

  static Stream<Object[]> places() {
    Tool<Plain> fine = Tool.once("use", Plain.class, (Plain input) -> 1);
    Tool<Plain> inner = Tool.read("inner", Plain.class, input -> leak());
    Map<String, Component> places = new TreeMap<>();
    places.put("a read", Tool.read("use", Plain.class, input -> leak()));
    places.put(
        "a read that is sent again",
        Tool.read(
                "use",
                Plain.class,
                input -> {
                  throw new IOException(PRIVATE);
                })
            .maxDispatches(3));
    places.put(
        "an error of Writ inside a tool",
        Tool.read(
            "use",
            Plain.class,
            input -> {
              throw new WritException(ErrorCode.NOT_FOUND, PRIVATE);
            }));
    places.put(
        "a write that was never applied",
        Tool.once("use", Plain.class, (Plain input) -> leak())
            .lookUp((input, call) -> Optional.of(Reconciliation.notApplied()))
            .settleTime(Duration.ZERO));
    places.put(
        "a result",
        Tool.read("use", Plain.class, input -> Map.of(PRIVATE, 1)).returns(Plain.class));
    places.put("a condition", fine.askWhen(input -> leak()));
    places.put("a business key", fine.businessKey(input -> leak()));
    places.put("a resolver", fine.resolver((input, authority, pinned) -> leak()));
    places.put("a step", Step.of("use", Plain.class, (input, context) -> leak()));
    places.put(
        "a tool inside a step",
        Step.of("use", Plain.class, (input, context) -> context.call(inner, input)).tools(inner));
    places.put(
        "a step that passes a message on",
        Step.of(
                "use",
                Plain.class,
                (input, context) -> {
                  try {
                    return context.call(inner, input);
                  } catch (WritException e) {
                    throw ToolException.failed("No luck: " + e.getMessage());
                  }
                })
            .tools(inner));
    places.put("a constructor", Tool.read("use", LookingUp.class, input -> 1));
    return places.entrySet().stream().map(place -> new Object[] {place.getKey(), place.getValue()});
  }

  private String shown() {
    return model.requests.stream()
        .map(request -> request.toJson().toString())
        .reduce("", String::concat);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("places")
  void an_unexpected_exception_reaches_the_operator_and_not_the_model(
      String place, Component code) {
    Agent agent = model.agent(code);

    Run run = run(agent);

    assertSucceeded(run);
    assertThat(model.lastResults()).singleElement().matches(Message::isError);
    assertThat(shown()).doesNotContain(PRIVATE).doesNotContain("Exception");
    assertThat(run.effects().stream().map(Effect::failure).toList() + log.text()).contains(PRIVATE);
    assertReplays(run, agent);
  }

  @Test
  void what_was_meant_for_the_model_reaches_it() {
    Tool<Plain> inner =
        Tool.read(
            "inner",
            Plain.class,
            input -> {
              throw ToolException.notApplied("No such order");
            });
    Map<Component, String> meant =
        Map.of(
            Step.of("use", Plain.class, (input, context) -> context.call(inner, input))
                    .tools(inner),
                "No such order",
            Step.of(
                    "use",
                    Plain.class,
                    (input, context) -> {
                      throw ToolException.notApplied("Too late");
                    }),
                "Too late",
            Step.of("use", Picky.class, (input, context) -> 1), "Give three letters",
            Tool.read("use", Picky.class, input -> 1), "Give three letters");

    meant.forEach(
        (code, message) -> {
          Agent agent = model.agent(code);
          open(builder -> builder.store(Store.inMemory()).register(agent))
              .start(agent, ID, "Help")
              .await();
          assertThat(model.lastResults().get(0).text()).contains(message);
        });
  }

  @Test
  void the_log_has_the_stack_trace_without_the_secret() {
    Agent agent =
        model.agent(
            Tool.of(
                    "use",
                    EffectKind.READ,
                    Plain.class,
                    (input, call) -> {
                      throw new IllegalStateException(
                          "db", new SQLException("password " + call.secret(Secrets.KEY)));
                    })
                .secrets(Secrets.KEY));

    open(agent, secrets).start(agent, ID, "Help").await();

    assertThat(log.text())
        .contains("run r1", "at dev.writ.core.engine.ToldToModelTest", "Caused by", Secret.MASK)
        .doesNotContain(KEY);
  }

  @Test
  void a_rule_that_throws_sends_the_agent_back_without_its_exception() {
    Script answers = new Script(says("First"), says("Second"));
    Agent agent = answers.agent();
    Rule rule =
        Rule.of(
            "fine",
            subject -> subject.output().toString().contains("First") ? leak() : Vote.pass());
    Rule flat =
        Rule.of(
            "flat",
            subject -> {
              if (subject.output().toString().contains("First")) {
                throw new SQLException(PRIVATE);
              }
              return Vote.pass();
            });

    Run run =
        run(
            open(agent, rule, flat),
            flow(
                "steps: [{id: a, uses: 'agent:clerk', with: {prompt: Help}, verify: [fine, flat]}]"));

    assertSucceeded(run);
    assertThat(answers.requests.get(1).toJson().toString())
        .contains("Rule flat could not be completed")
        .doesNotContain(PRIVATE)
        .doesNotContain("Exception");
    assertThat(run.verifications().get(0).ballots().toString()).contains(PRIVATE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "Ask for a photo."})
  void a_refusal_tells_the_model_its_message_and_neither_who_nor_why(String message) {
    Agent agent =
        model.agent(Tool.once("use", Plain.class, (Plain input) -> 1).askWhen(input -> true));
    String approval = onlyWait(run(agent));

    Run run = reopen(agent).deny(approval, "Ada", "Suspected fraud", message).await();

    assertThat(model.lastResults().get(0).text())
        .isEqualTo(("approval_denied: The call was refused, and was not made. " + message).strip());
    assertThat(run.effects().get(1).failure().orElseThrow().message())
        .contains("Ada", "Suspected fraud");
    assertReplays(run, agent);
  }

  @Test
  void a_secret_in_anybodys_reason_is_masked() {
    Tool<Plain> use =
        Tool.once("use", Plain.class, (Plain input) -> 1)
            .secrets(Secrets.KEY)
            .askWhen(input -> true);
    Writ writ = open(use, secrets);
    Flow three =
        flow(
            "budget: {toolCalls: 5}\nsteps: [{id: a, uses: use, foreach: {items: [a, b, c], maxItems: 3}, with: {text: x}, onFailure: continue}]");
    List<Wait> waits = writ.start(RunRequest.of(three, ID), "ops", KEY).await().approvals();

    writ.approve(waits.get(0).id(), "ops", KEY).await();
    writ.deny(waits.get(1).id(), "ops", KEY, KEY).await();
    writ.resume(ID, "ops", KEY).await();
    writ.raiseBudget(ID, Budget.unlimited().limit(Budget.TOOL_CALLS, 6), "ops", KEY).await();
    writ.cancel(ID, KEY, KEY).await();
    Run retry = writ.derive(Derivation.retry(ID), "ops", KEY).await();

    assertThat(Stream.concat(writ.run(ID).events().stream(), retry.events().stream()))
        .noneMatch(event -> event.data().toString().contains(KEY))
        .filteredOn(event -> event.data().toString().contains("\"reason\":\"" + Secret.MASK))
        .extracting(Event::type)
        .containsExactly(
            "run.started",
            "approval.granted",
            "approval.denied",
            "run.resume_requested",
            "budget.raised",
            "run.cancel_requested",
            "run.claimed",
            "run.started");
  }

  @Test
  void a_node_that_lacks_the_tool_masks_its_secret_too() {
    Tool<Plain> use =
        Tool.once("use", Plain.class, (Plain input) -> 1)
            .secrets(Secrets.KEY)
            .askWhen(input -> true);
    run(open(use, secrets), flow("steps: [{id: a, uses: use, with: {text: x}}]"));
    closeAll();

    Run run =
        open(builder -> builder.register(secrets).autoResume(false))
            .cancel(ID, "ops", "Found " + KEY)
            .await();

    assertEnded(run, RunStatus.CANCELLED, ErrorCode.CANCELLED).endsWith("Found " + Secret.MASK);
  }
}
