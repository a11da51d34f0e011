package dev.writ.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.http.Http;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A runtime with the client, and flows of one step that calls the server {@code s}. */
abstract class Fixture {
  @TempDir Path folder;
  Mcp client;
  Writ writ;
  private final AtomicInteger runs = new AtomicInteger();

  @BeforeEach
  void open() {
    reopen(32);
  }

  @AfterEach
  void close() {
    writ.close();
  }

  void reopen(int maxConnections) {
    client = Mcp.create(Http.builder().environment(Map.of()).build(), maxConnections);
    register(client);
  }

  void register(Component... components) {
    if (writ != null) {
      writ.close();
    }
    writ = Writ.builder().store(Store.inMemory()).register(components).build();
  }

  static JsonObject manifest(JsonObject policy, JsonObject server, String tool, Object arguments) {
    return Json.object()
        .with("writ", 1)
        .with("name", "one-call")
        .with("policy", policy)
        .with("mcp", Map.of("s", server))
        .with("steps", List.of(Map.of("id", "call", "uses", "mcp:s/" + tool, "with", arguments)))
        .with("outputs", Map.of("result", "${{ steps.call.output }}"));
  }

  RunRequest request(JsonObject manifest) {
    return RunRequest.of(Flow.parse(manifest.toString()), RunId.of("r" + runs.incrementAndGet()))
        .workspace(folder);
  }

  Run run(JsonObject manifest) {
    return writ.start(request(manifest)).await();
  }

  WritException refusal(JsonObject manifest) {
    WritException refusal = catchThrowableOfType(WritException.class, () -> run(manifest));
    assertThat(refusal).as("the refusal to start").isNotNull();
    return refusal;
  }

  static JsonObject result(Run run) {
    assertThat(run.status())
        .as("%s %s", run.failure(), reasons(run))
        .isEqualTo(RunStatus.SUCCEEDED);
    return run.outputs().get("result").asObject();
  }

  static String text(Run run) {
    return Results.text(result(run));
  }

  static Failure failure(Run run) {
    assertThat(run.status()).as("%s", reasons(run)).isEqualTo(RunStatus.FAILED);
    return run.failure().orElseThrow();
  }

  static Wait doubt(Run run) {
    assertThat(run.doubts()).as("%s %s", run.status(), run.failure()).hasSize(1);
    return run.doubts().get(0);
  }

  /** What the journal says about the run's failed call. */
  static boolean mayHaveChanged(Run run) {
    return run.events().stream()
        .flatMap(event -> event.data().find("mayHaveChanged").stream())
        .findFirst()
        .orElseThrow()
        .asBoolean();
  }

  private static List<String> reasons(Run run) {
    return run.waits().stream().map(Wait::reason).toList();
  }
}
