package dev.writ.temporal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Store;
import dev.writ.testkit.contract.DispatcherContract;
import dev.writ.tool.Tool;
import io.temporal.api.enums.v1.EventType;
import io.temporal.client.WorkflowClient;
import io.temporal.common.WorkflowExecutionHistory;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("interop")
class TemporalDispatcherTest extends DispatcherContract {
  private static TemporalServer server;

  private final String queue = UUID.randomUUID().toString();

  @BeforeAll
  static void startServer(@TempDir Path folder) throws IOException {
    server = new TemporalServer(folder);
  }

  @AfterAll
  static void stopServer() throws IOException {
    if (server != null) {
      server.close();
    }
  }

  @Override
  protected Dispatcher open() {
    return TemporalDispatcher.builder(server.target())
        .taskQueue(queue)
        .takeoverAfter(Duration.ofSeconds(3))
        .build();
  }

  @Test
  void a_run_has_one_workflow_which_ends_with_it_and_holds_only_its_ids() {
    Flow flow =
        Flow.builder("private-flow").step("pay", "pay", step -> step.with("private-input")).build();
    Tool<String> pay =
        Tool.once("pay", String.class, input -> "private-output").askWhen(input -> true);
    WorkflowServiceStubs service =
        WorkflowServiceStubs.newServiceStubs(
            WorkflowServiceStubsOptions.newBuilder().setTarget(server.target()).build());
    try (Writ writ =
        Writ.builder().store(Store.inMemory()).dispatcher(open()).register(pay).build()) {
      WorkflowClient client = WorkflowClient.newInstance(service);
      String id = queue + "/default/r1";
      writ.start(flow, RunId.of("r1"), Map.of()).await();
      String first = client.newUntypedWorkflowStub(id).describe().getExecution().getRunId();
      writ.approve("r1", "private-actor").await();
      client.newUntypedWorkflowStub(id).getResult(Void.class);

      WorkflowExecutionHistory history = client.fetchHistory(id, first);

      assertThat(history.getLastEvent().getEventType())
          .isEqualTo(EventType.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED);
      assertThat(history.getHistory().toString())
          .contains("\\\"r1\\\"", "WritTurn")
          .doesNotContain("private");
    } finally {
      service.shutdownNow();
    }
  }

  @Test
  void a_runtime_is_not_built_on_a_namespace_that_does_not_exist() {
    Writ.Builder builder =
        Writ.builder()
            .store(Store.inMemory())
            .dispatcher(TemporalDispatcher.builder(server.target()).namespace("missing").build());

    assertThatThrownBy(builder::build)
        .isInstanceOf(WritException.class)
        .hasMessageContaining("namespace missing")
        .hasMessageContaining("not found");
  }
}
