package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.server.Caller;
import dev.writ.server.Mount;
import dev.writ.server.Role;
import dev.writ.server.Transport;
import dev.writ.server.WritServer;
import dev.writ.spi.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;

/** One GET to the HTTP API, with no socket. Its only run has finished, so no request waits. */
final class Query implements Transport {
  private static final Mount API = mount();

  private final String[] parts;
  private final ByteArrayOutputStream reply = new ByteArrayOutputStream();
  private int status;

  private Query(String target) {
    parts = target.strip().split("\\?", 2);
  }

  private static Mount mount() {
    Writ writ = Writ.builder().store(Store.inMemory()).build();
    Flow flow = Flow.parse("{writ: 1, name: f, steps: [{id: a, uses: value, with: 1}]}");
    writ.start(RunRequest.of(flow, RunId.of("r1")).context(Map.of("customer", "c1"))).await();
    return WritServer.builder(writ)
        .token("token", Caller.of("vera", Role.VIEWER))
        .requestsPerSecond(100_000)
        .mount(1);
  }

  /** Throws {@code invalid_input} if the server blames the request. */
  static void send(String target) throws IOException {
    Query query = new Query(target);
    API.serve(query);
    assertThat(query.status).as("%s", query.reply).isBetween(200, 499);
    if (query.status >= 400) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, query.reply.toString(StandardCharsets.UTF_8));
    }
  }

  @Override
  public String method() {
    return "GET";
  }

  @Override
  public String path() {
    return "/api/v1/" + parts[0];
  }

  @Override
  public String query() {
    return parts.length > 1 ? parts[1] : "";
  }

  @Override
  public Optional<String> header(String name) {
    return name.equalsIgnoreCase("Authorization") ? Optional.of("Bearer token") : Optional.empty();
  }

  @Override
  public String address() {
    return "127.0.0.1";
  }

  @Override
  public InputStream body() {
    return InputStream.nullInputStream();
  }

  @Override
  public OutputStream reply(int code, Map<String, String> headers) {
    status = code;
    return reply;
  }
}
