package dev.writ.a2a;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;

/** The script {@code agent.mjs}, running on the SDK that {@code .ci/peers/a2a.sh} installs. */
final class OfficialAgent implements AutoCloseable {
  final String url;
  private final Process process;
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  OfficialAgent(String mode) throws IOException, URISyntaxException {
    Path peer = Path.of(System.getProperty("writ.peers", "unset"), "a2a");
    assertThat(peer.resolve("installed"))
        .as("Run .ci/peers/a2a.sh FOLDER, and pass -Dwrit.peers=FOLDER")
        .exists();
    String script = Path.of(OfficialAgent.class.getResource("/agent.mjs").toURI()).toString();
    process =
        new ProcessBuilder("node", script, mode)
            .directory(peer.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    url = process.inputReader().readLine();
    assertThat(url).startsWith("http://127.0.0.1:");
  }

  void release() throws Exception {
    send(HttpRequest.newBuilder(URI.create(url + "/open/release")));
  }

  /** Returns once a client has {@code polled} or {@code subscribed}. */
  void await(String what) throws Exception {
    send(HttpRequest.newBuilder(URI.create(url + "/await/" + what)));
  }

  /** The state of every task in the server's own store, by its id. */
  Map<String, String> tasks() throws Exception {
    JsonValue request =
        Json.from(Map.of("jsonrpc", "2.0", "id", 1, "method", "ListTasks", "params", Map.of()));
    String reply =
        send(
            HttpRequest.newBuilder(URI.create(url + "/rpc"))
                .headers("A2A-Version", "1.0", "Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(request.toString())));
    return Wire.list(Json.parse(reply).asObject().get("result"), "tasks").stream()
        .collect(
            Collectors.toMap(
                task -> Wire.text(task, "id"),
                task -> Wire.text(Wire.object(task, "status"), "state")));
  }

  private String send(HttpRequest.Builder request) throws Exception {
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
