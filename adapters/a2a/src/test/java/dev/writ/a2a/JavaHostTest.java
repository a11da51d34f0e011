package dev.writ.a2a;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import dev.writ.tool.Component;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class JavaHostTest extends StubTest {
  private static final Policy LOOPBACK =
      Policy.builder().grant(Grant.HOSTS, "127.0.0.1").grant(Grant.PRIVATE_NETWORK).build();

  private final List<ModelRequest> requests = new CopyOnWriteArrayList<>();

  /** Calls its first tool, and then repeats the result. */
  private final Model model =
      Model.of(
          "main",
          new ModelClient() {
            @Override
            public String model() {
              return "relay";
            }

            @Override
            public ModelReply complete(ModelRequest request, ToolCall call) {
              requests.add(request);
              String arguments =
                  "{\"prompt\": \"Book\", \"data\": {\"seats\": 2}, \"context\": \"c0\"}";
              return ModelReply.of(
                  request.messages().size() == 1
                      ? Message.assistant(
                          "",
                          List.of(new RequestedCall("1", request.tools().get(0).name(), arguments)))
                      : Message.assistant(request.messages().get(2).text(), List.of()));
            }
          });

  private void register(Component... components) {
    writ.close();
    writ = Writ.builder().store(store).register(components).build();
  }

  @Test
  void an_agent_delegates_to_a_remote_one_through_a_question() {
    stub.on(
        "GetTask",
        Stub.result(Stub.task("INPUT_REQUIRED", "Which city?")),
        Stub.done(Map.of("text", "Booked")));
    Agent planner =
        Agent.named("planner")
            .model(model)
            .tools(A2a.agent("travel", Map.of("url", stub.url, "description", "Books trips.")));
    register(planner);

    Run run =
        writ.start(planner.flow().policy(LOOPBACK).build(), Trips.ID, Map.of("prompt", "Plan"))
            .await();
    run = writ.signal(run.waits().get(0).id(), "Vilnius", "ada", "").await();

    assertThat(run.outputs().get("result").asText()).contains("\"text\":\"Booked\"");
    assertThat(requests).hasSize(2);
    assertThat(requests.get(0).tools())
        .extracting(ToolDescription::description)
        .containsExactly("Books trips.");
    assertThat(
            Wire.object(stub.requests("SendMessage").get(0).params(), "message")
                .with("messageId", null))
        .hasToString(
            "{\"contextId\":\"c0\",\"parts\":[{\"text\":\"Book\"},{\"data\":{\"seats\":2}}],\"role\":\"ROLE_USER\"}");
    assertReplays(run, planner);
  }

  @Test
  void a_manifests_agent_never_sees_a_send_in_doubt() {
    stub.on("SendMessage", Stub.DROP);
    register(model, A2a.provider());
    Flow flow =
        Flow.parse(
            """
        writ: 1
        name: plan
        policy: {hosts: [127.0.0.1], privateNetwork: true}
        a2a: {travel: {url: "%s"}}
        agents: {planner: {model: main, tools: ["a2a:travel"]}}
        steps: [{id: plan, uses: "agent:planner", with: {prompt: Plan}}]
        """
                .formatted(stub.url));

    assertThat(writ.start(flow, Trips.ID, Map.of()).await().doubts()).hasSize(1);
    assertThat(requests).hasSize(1);
  }

  @Test
  void a_run_is_blocked_if_its_agent_now_has_another_url() {
    stub.on("GetTask", Stub.result(Stub.task("INPUT_REQUIRED", "Which city?")));
    register(A2a.agent("travel", Map.of("url", stub.url)));
    Flow flow =
        Flow.builder("trip")
            .policy(LOOPBACK)
            .step("book", "a2a:travel", step -> step.with("prompt", "Book"))
            .build();
    Wait question = writ.start(flow, Trips.ID, Map.of()).await().waits().get(0);

    try (Stub other = new Stub()) {
      register(A2a.agent("travel", Map.of("url", other.url)));

      assertFailed(
          writ.signal(question.id(), "Vilnius", "ada", "").await(),
          ErrorCode.TOOL_CHANGED,
          "a2a:travel");
      assertThat(other.requests()).isEmpty();
    }
  }

  @Test
  void the_manuals_manifest_compiles() throws IOException {
    String page = Files.readString(Path.of("../../docs/a2a.md"));
    Flow flow = Flow.parse(page.split("```(yaml)?\n", -1)[1]);

    assertThat(writ.plan(flow).steps().get(0).rules())
        .singleElement()
        .asString()
        .contains("a2a:travel/send");
  }

  @Test
  void settings_from_java_are_checked_where_they_are_made() {
    assertThatThrownBy(() -> A2a.agent("travel", Map.of())).hasMessage("a2a:travel needs a url.");
    assertThatThrownBy(() -> A2a.agent("travel", Map.of("url", stub.url, "pol", "1s")))
        .hasMessageContaining("no setting 'pol'");
    assertThatThrownBy(() -> A2a.agent("travel", Map.of("url", stub.url + "?key=1")))
        .hasMessageContaining("cannot have a query");
  }
}
