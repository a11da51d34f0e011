package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.http.Http;
import dev.writ.http.HttpReply;
import dev.writ.http.HttpRequest;
import dev.writ.http.NotSentException;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Posts JSON to one endpoint, once. It throws a {@link ToolException} for a request that produced
 * nothing to bill, and an {@link IOException} for one that may have. Whether it is sent again is
 * for the run to decide.
 */
final class Transport {
  static final List<Setting> SETTINGS =
      List.of(
          Setting.text("model"),
          Setting.text("baseUrl"),
          Setting.secret("apiKey"),
          Setting.text("caCertificate"),
          Setting.whole("maxRetries", 0, 10),
          Setting.flag("retryOn503"));

  private final Http shared;
  private final Endpoint endpoint;
  private final Settings settings;

  /** Reads the body of a reply that the server accepted. */
  interface Reading<T> {
    T read(ReplyBody body) throws IOException;
  }

  Transport(Http http, Endpoint endpoint, Settings settings) {
    this.shared = http;
    this.endpoint = endpoint;
    this.settings = settings;
  }

  String host() {
    return endpoint.address().getHost();
  }

  List<Secret> secrets() {
    return endpoint.credential().map(Endpoint.Credential::secret).stream().toList();
  }

  Map<Grant, List<String>> grants() {
    return Http.grantsFor(endpoint.address());
  }

  void authorise(Authority authority) {
    shared.authorise(endpoint.address(), authority);
  }

  void preflight(Authority authority) {
    http(authority).preflight(endpoint.address(), authority);
  }

  void release() {
    shared.release();
  }

  <T> T post(JsonNode body, ToolCall call, Reading<T> reading)
      throws IOException, InterruptedException {
    String key = endpoint.credential().map(each -> call.secret(each.secret()).strip()).orElse("");
    HttpRequest request = request(body, key, call);
    try (HttpReply reply = send(request, call.authority())) {
      if (reply.status() / 100 != 2) {
        throw Rejection.of(reply, host(), call::mask, settings.flag("retryOn503", true));
      }
      return reading.read(new ReplyBody(reply, host(), call.maxResultBytes()));
    } catch (NotSentException e) {
      throw Rejection.unavailable(
          "Nothing was sent to " + host() + ": " + e.getMessage(), Duration.ZERO);
    }
  }

  OptionalInt maxRetries() {
    return settings.whole("maxRetries").stream().mapToInt(Long::intValue).findAny();
  }

  private HttpRequest request(JsonNode body, String key, ToolCall call) throws IOException {
    HttpRequest request =
        HttpRequest.of("POST", endpoint.address())
            .header("Accept", settings.stream() ? "text/event-stream" : "application/json")
            .body("application/json", Wire.bytes(body))
            .maxBytes(2 * ReplyBody.streamLimit(call.maxResultBytes()));
    for (Map.Entry<String, String> header : endpoint.headers().entrySet()) {
      request = request.header(header.getKey(), header.getValue());
    }
    if (endpoint.credential().isEmpty()) {
      return request;
    }
    Endpoint.Credential credential = endpoint.credential().get();
    if (!Endpoint.fitsHeader(key)) {
      throw ToolException.notApplied(
              "The secret %s is not one line of ASCII, so it is no key. Check its source."
                  .formatted(credential.secret()))
          .withCode(ErrorCode.SECRET_MISSING);
    }
    return request.header(credential.header(), credential.prefix() + key);
  }

  private HttpReply send(HttpRequest request, Authority authority)
      throws IOException, InterruptedException {
    try {
      return http(authority).send(request, authority);
    } catch (WritException refused) {
      throw ToolException.notApplied(refused.failure().message()).withCode(refused.code());
    }
  }

  /** The certificate is read when it is used: planning does no I/O, and has no workspace. */
  private Http http(Authority authority) {
    return settings
        .text("caCertificate")
        .map(file -> authority.workspace().orElse(Path.of("")).resolve(file))
        .map(shared::trusting)
        .orElse(shared);
  }
}
