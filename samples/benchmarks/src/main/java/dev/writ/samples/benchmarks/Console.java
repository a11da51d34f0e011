package dev.writ.samples.benchmarks;

import dev.writ.Writ;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import dev.writ.server.WritServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.UUID;

/** A server on a runtime, and a client that asks it what the console's pages do. */
final class Console implements AutoCloseable {
  private final String token = UUID.randomUUID().toString();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final WritServer server;

  Console(Writ writ) {
    server =
        WritServer.builder(writ)
            .port(0)
            .requestsPerSecond(100_000)
            .token(token, Caller.of("bench", Role.VIEWER))
            .start();
  }

  JsonObject get(String path) throws Exception {
    HttpResponse<String> reply =
        client.send(
            HttpRequest.newBuilder(URI.create(server.uri() + "/api/v1/" + path))
                .header("Authorization", "Bearer " + token)
                .build(),
            HttpResponse.BodyHandlers.ofString());
    Bench.expect("The status of " + path, 200, reply.statusCode());
    return Json.parse(reply.body()).asObject();
  }

  @Override
  public void close() {
    server.close();
  }
}
