package dev.writ.models;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.RunRequest;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.models.Stub.Answer;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Recorded conversations of an airline's agent, which are not part of this repository. Each user
 * turn is a run that continues the last. Midway, the runtime and its store are closed while a call
 * waits for approval or, in a conversation with no calls, while the model's call does.
 */
@EnabledIfSystemProperty(named = "writ.corpus", matches = ".+")
class AirlineTest extends RunFixture {
  private static final String PAST_THE_END = "The recording has ended.";

  private volatile List<JsonNode> recorded = List.of();
  private final List<String> executed = new CopyOnWriteArrayList<>();
  private int restarts;

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void every_conversation_survives_a_restart_and_replays_with_no_call_lost_or_confused()
      throws IOException {
    List<JsonNode> conversations =
        Files.readAllLines(Recording.corpus("airline").resolve("transcripts.jsonl")).stream()
            .map(Trees::read)
            .toList();
    Set<String> tools = new TreeSet<>();
    Set<String> instructions = new HashSet<>();
    for (JsonNode conversation : conversations) {
      conversation
          .findValues("function")
          .forEach(function -> tools.add(function.path("name").asText()));
      instructions.add(conversation.at("/messages/0/content").asText());
    }
    assertThat(instructions).hasSize(1);
    Agent agent =
        Agent.named("airline")
            .model(Models.openAiChat("main", settings(false)))
            .instructions(instructions.iterator().next())
            .tools(tools.stream().map(this::tool).toArray(Component[]::new))
            .maxTurns(64);
    stub.otherwise(this::nextTurn);
    restart(agent);

    int calls = 0;
    for (JsonNode conversation : conversations) {
      calls += converse(agent, conversation);
    }

    assertThat(conversations).hasSize(100);
    assertThat(restarts).isEqualTo(100);
    assertThat(calls).isEqualTo(572);
  }

  private int converse(Agent agent, JsonNode conversation) {
    String name = conversation.path("id").asText();
    recorded = conversation.path("messages").valueStream().toList();
    executed.clear();
    stub.requests.clear();
    List<JsonNode> calls = conversation.findValues("function");
    String gate =
        calls.isEmpty() ? "model:main" : calls.get(calls.size() / 2).path("name").asText();
    int restartAt = calls.isEmpty() ? withRole("user").size() / 2 : calls.size() / 2;
    Flow flow = agent.flow().policy(Policy.builder().ask("tool:" + gate).build()).build();
    Run run = null;
    int prompts = 0;
    for (JsonNode prompt : withRole("user")) {
      RunRequest request =
          RunRequest.of(flow, nextId()).inputs(Map.of("prompt", prompt.path("content").asText()));
      run = writ.start(run == null ? request : request.continuing(run)).await();
      while (run.status() == RunStatus.WAITING) {
        if (restartAt == (calls.isEmpty() ? prompts : executed.size())) {
          restart(agent);
          restarts++;
        }
        run = approve(run);
      }
      assertThat(run.status()).as("%s: %s", name, run.failure()).isEqualTo(RunStatus.SUCCEEDED);
      replayed(run, agent);
      prompts++;
    }

    assertThat(answer(run)).as(name).isEqualTo(PAST_THE_END);
    assertThat(stub.requests).as(name).hasSize(withRole("assistant").size() + 1);
    assertThat(stub.last().json().path("messages"))
        .as(name)
        .containsExactlyElementsOf(
            recorded.stream()
                .map(message -> ((ObjectNode) message.deepCopy()).<JsonNode>without("name"))
                .toList());
    assertThat(executed)
        .as(name)
        .isEqualTo(
            calls.stream()
                .map(
                    call ->
                        call.path("name").asText() + Json.parse(call.path("arguments").asText()))
                .toList());
    return executed.size();
  }

  /**
   * Gives the recorded results in order, so that a repeated or skipped call shifts all the rest.
   */
  private Tool<JsonValue> tool(String name) {
    return Tool.of(
        name,
        name.matches("(book|cancel|update|send|transfer)_.*") ? EffectKind.ONCE : EffectKind.READ,
        Json.object().with("type", "object"),
        (input, call) -> {
          executed.add(name + input);
          return withRole("tool").get(executed.size() - 1).path("content").asText();
        });
  }

  private Answer nextTurn(Stub.Request request) {
    int next = request.json().path("messages").size();
    if (next >= recorded.size()) {
      return Chat.text(PAST_THE_END);
    }
    JsonNode message = recorded.get(next);
    ObjectNode reply = Trees.MAPPER.createObjectNode();
    reply
        .putArray("choices")
        .addObject()
        .put("finish_reason", message.has("tool_calls") ? "tool_calls" : "stop")
        .set("message", message);
    return Answer.of(200, "application/json", reply.toString());
  }

  private List<JsonNode> withRole(String role) {
    return recorded.stream().filter(message -> message.path("role").asText().equals(role)).toList();
  }
}
