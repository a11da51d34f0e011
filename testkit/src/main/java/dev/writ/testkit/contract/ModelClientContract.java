package dev.writ.testkit.contract;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static dev.writ.testkit.contract.Checks.race;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * Holds a {@link ModelClient} to its promises. Extend it and supply models whose provider, such as
 * a server on loopback, behaves as each method says.
 */
public abstract class ModelClientContract {
  private static final String TEXT = " \"Grüße\" \\ 你好 😀\n\tdata: [DONE]\n";

  /** For subclasses. */
  protected ModelClientContract() {}

  /** A model whose provider gives this assistant's message in reply to every request. */
  protected abstract Model answering(Message reply);

  /** A model whose provider turns every request away because of an outage or a rate limit. */
  protected abstract Model unavailable();

  /**
   * A model whose provider takes each request and then breaks off; empty only if that cannot happen
   * to this client.
   */
  protected abstract Optional<Model> losingReplies();

  private static Agent agent(Model model) {
    return Agent.named("contract").model(model);
  }

  private static Run run(Agent agent) {
    return Checks.run(RunRequest.of(agent, RunId.of("r1"), "Hello"), agent);
  }

  @Test
  void text_arrives_exactly_and_again_after_a_release() {
    Agent agent = agent(answering(Message.assistant(TEXT, List.of())));

    assertThatRun(run(agent)).succeeded().hasOutput("result", TEXT);
    assertThatRun(run(agent)).succeeded().hasOutput("result", TEXT);
  }

  @Test
  void calls_arrive_in_order_with_every_digit() {
    JsonValue first = Json.object().with("id", 9_007_199_254_740_993L).with("note", TEXT);
    JsonValue second = Json.object().with("id", 2).with("note", "");
    Tool<JsonValue> find =
        Tool.of(
            "find",
            EffectKind.READ,
            Json.parse(
                "{\"type\":\"object\",\"required\":[\"id\",\"note\"],\"properties\":{\"id\":{\"type\":\"integer\"},\"note\":{\"type\":\"string\"}}}"),
            (input, call) -> "found");
    Model model =
        answering(
            Message.assistant(
                "",
                List.of(
                    new RequestedCall("a", "find", first.toString()),
                    new RequestedCall("b", "find", second.toString()))));

    List<JsonValue> inputs =
        run(agent(model).tools(find).maxTurns(2)).effects().stream()
            .filter(call -> call.tool().equals("find"))
            .map(Effect::input)
            .toList();

    assertThat(inputs).startsWith(first, second);
  }

  @Test
  void an_outage_is_no_lost_reply_and_lets_a_fallback_take_over() {
    Model model = unavailable();

    Run run = run(agent(model).fallback(ScriptedModel.of("contract-fallback", List.of("Spare"))));

    assertThatRun(run).succeeded().hasOutput("result", "Spare");
    assertThat(run.events()).extracting(Event::type).doesNotContain("effect.lost");
  }

  @Test
  void a_lost_reply_is_never_reported_as_a_known_outcome() {
    Optional<Model> model = losingReplies();
    assumeTrue(model.isPresent(), "This client cannot lose a reply");

    assertThatRun(run(agent(model.get().doubtLostReplies()))).waitsFor(Wait.Kind.IN_DOUBT, "agent");
  }

  @Test
  void it_serves_several_runs_at_once() throws Exception {
    Agent agent = agent(answering(Message.assistant(TEXT, List.of())));
    try (Writ writ = Checks.open(agent)) {
      race(8, n -> writ.start(agent, RunId.of("r" + n), "Hello").await())
          .forEach(run -> assertThatRun(run).succeeded().hasOutput("result", TEXT));
    }
  }
}
