package dev.writ.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.policy.Secret;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.tool.ToolDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class StdioTest extends TransportContract<StdioStub> {
  @Override
  StdioStub newStub() throws IOException {
    return new StdioStub();
  }

  @Test
  void a_kill_in_the_middle_of_a_write_leaves_it_in_doubt_and_says_why() throws IOException {
    stub.on(CALL, turn -> stub.processes.get(0).destroyForcibly());

    assertThat(doubt(run(withToken("sesame"))).reason())
        .contains("code 137", "Started with the token " + Secret.MASK);
    assertThat(stub.processes).hasSize(1);
  }

  @Test
  void a_process_that_cannot_start_refuses_the_run_with_its_last_words() {
    JsonObject broken = Json.object().with("command", List.of(StdioStub.JAVA, "NoSuchServer"));

    assertThat(refusal(note(broken))).hasMessageContainingAll("code 1", "NoSuchServer");
  }

  @Test
  void a_banner_is_skipped_but_a_broken_message_is_a_lost_reply() {
    stub.on(
        CALL,
        turn -> {
          turn.write("Listening. { debug: true }");
          turn.text("done");
        },
        turn -> turn.write("{\"jsonrpc\": \"2.0\", \"result\": {"));

    assertThat(text(run(note()))).isEqualTo("done");
    assertThat(doubt(run(note())).reason()).contains("not valid JSON");
  }

  @Test
  void the_least_recently_used_process_makes_room_and_closing_ends_the_rest() {
    reopen(2);

    for (String tenant : List.of("a", "b", "a", "c")) {
      result(writ.tenant(Tenant.of(tenant)).start(request(note())).await());
    }

    assertThat(stub.processes)
        .extracting(ProcessHandle::isAlive)
        .containsExactly(true, false, true);
    writ.close();
    assertThat(stub.processes).noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void a_ceiling_that_denies_the_tools_lets_no_process_start() {
    writ.close();
    Policy ceiling = Policy.parse(stub.grants().with("deny", List.of("tool:mcp:*")).toString());
    writ = Writ.builder().store(Store.inMemory()).register(client).policy(ceiling).build();

    assertThat(failure(run(note())).code()).isEqualTo(ErrorCode.DENIED);
    assertThat(stub.processes).isEmpty();
  }

  @Test
  void another_workspace_gets_another_process() throws IOException {
    run(note());
    writ.start(request(note()).workspace(Files.createDirectory(folder.resolve("other")))).await();

    assertThat(stub.processes).hasSize(2);
  }

  @Test
  void an_agent_is_shown_the_servers_own_description_and_brings_the_closing_with_it() {
    List<ToolDescription> shown = new CopyOnWriteArrayList<>();
    RequestedCall call = new RequestedCall("1", "mcp_s_note", "{\"text\": \"hi\"}");
    Model model =
        ScriptedModel.of(
            "main",
            request -> {
              shown.addAll(request.tools());
              return Message.assistant("Done.", shown.size() == 1 ? List.of(call) : List.of());
            });
    Agent agent = Agent.named("clerk").model(model).tools(stub.from(client).tools("note"));
    register(agent);
    Flow flow = agent.flow().policy(Policy.parse(stub.grants().toString())).build();

    Run run =
        writ.start(
                RunRequest.of(flow, RunId.of("r"))
                    .inputs(Map.of("prompt", "Go."))
                    .workspace(folder))
            .await();

    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(shown.get(0))
        .isEqualTo(ToolDescription.of("mcp_s_note", "Takes a note.", Stub.SCHEMA));
    assertThat(stub.seen(CALL)).hasSize(1);
    writ.close();
    assertThat(stub.processes).noneMatch(ProcessHandle::isAlive);
  }
}
