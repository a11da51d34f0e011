package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Calls a server as a script would. Every JSON reply is held against the OpenAPI document. */
record Client(URI server, Map<String, String> headers) {
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  record Reply(HttpResponse<String> response) {
    int status() {
      return response.statusCode();
    }

    String header(String name) {
      return response.headers().firstValue(name).orElse("");
    }

    JsonObject json() {
      return Json.parse(response.body()).asObject();
    }

    JsonObject ok() {
      assertThat(status()).as(response.body()).isEqualTo(200);
      return json();
    }

    String text(String member) {
      return ok().get(member).asText();
    }

    List<JsonObject> list(String member) {
      return ok().get(member).asList().stream().map(JsonValue::asObject).toList();
    }

    List<String> each(String list, String member) {
      return list(list).stream().map(item -> item.get(member).asText()).toList();
    }

    /** The problem's detail. */
    String refused(int status, String code) {
      assertThat(status()).as(response.body()).isEqualTo(status);
      assertThat(header("Content-Type")).isEqualTo("application/problem+json");
      assertThat(json().get("status").asLong()).isEqualTo(status);
      assertThat(json().get("code").asText()).as(response.body()).isEqualTo(code);
      return json().get("detail").asText();
    }
  }

  Client with(String name, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(name, value);
    return new Client(server, more);
  }

  Reply get(String path) {
    return send("GET", "/api/v1" + path, "");
  }

  /** The body is JSON with single quotes. */
  Reply post(String path, String body) {
    return send("POST", "/api/v1" + path, body.replace('\'', '"'));
  }

  Reply send(String method, String path, String body) {
    Reply reply =
        new Reply(
            HTTP.sendAsync(
                    request(method, path, HttpRequest.BodyPublishers.ofString(body)),
                    HttpResponse.BodyHandlers.ofString())
                .join());
    if (reply.header("Content-Type").endsWith("json")) {
      OpenApi.check(method, path, reply.status(), reply.json());
    }
    return reply;
  }

  HttpResponse<Stream<String>> lines(String path) {
    return HTTP.sendAsync(
            request("GET", "/api/v1" + path, HttpRequest.BodyPublishers.noBody()),
            HttpResponse.BodyHandlers.ofLines())
        .join();
  }

  HttpRequest request(String method, String path, HttpRequest.BodyPublisher body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(server.resolve(path))
            .method(method, body)
            .header("Content-Type", "application/json");
    headers.forEach(request::setHeader);
    return request.build();
  }
}
