package dev.writ.http;

import static dev.writ.http.Server.inTurn;
import static dev.writ.http.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The outage of a host that a grant names is waited out. */
class OutageTest extends ToolTest {
  @BeforeEach
  void nameTheHost() {
    policy = "hosts: [api.test], privateNetwork: true";
  }

  private Run request(String method, Object url, String more) {
    return run("http.request", "method: %s, url: '%s'%s".formatted(method, url, more), "");
  }

  private Run resumeAfterAnHour(Run run) {
    assertThat(run.waits()).extracting(Wait::kind).containsExactly(Wait.Kind.TIMER);
    assertThat(run.waits().get(0).expires().orElseThrow()).isAfter(Instant.now().plusSeconds(3500));
    return writ.resume(run.id()).await();
  }

  @ParameterizedTest
  @CsvSource({"GET, 429", "GET, 503", "PUT, 502", "DELETE, 504"})
  void a_request_that_is_safe_to_repeat_waits_as_long_as_the_server_asks(
      String method, int status) {
    URI url = server.on("/", inTurn(reply(status, "", "Retry-After", "3600"), reply(200, "")));

    assertThat(output(resumeAfterAnHour(request(method, url, ""))).get("status").asLong())
        .isEqualTo(200);
    assertThat(server.seen).hasSize(2);
  }

  @Test
  void a_page_waits_for_its_robots_file() {
    server.on("/robots.txt", inTurn(reply(503, "", "Retry-After", "3600"), reply(404, "")));
    URI url = server.on("/page", reply(200, "Hello", "Content-Type", "text/plain"));

    assertThat(
            output(resumeAfterAnHour(run("http.fetch", "url: '" + url + "'", "")))
                .get("text")
                .asText())
        .isEqualTo("Hello");
  }

  @Test
  void the_status_is_the_result_of_a_post_a_health_check_and_a_host_behind_a_wildcard() {
    URI url = server.on("/", reply(503, ""));
    List<Run> runs =
        new ArrayList<>(
            List.of(request("POST", url, ""), request("GET", url, ", onOutage: return")));
    policy = LOCAL;
    runs.add(request("GET", url, ""));

    assertThat(runs)
        .allSatisfy(run -> assertThat(output(run).get("status").asLong()).isEqualTo(503));
    assertThat(server.seen).hasSize(3);
  }

  @Test
  void a_post_that_could_not_connect_waits_unless_it_says_otherwise() throws IOException {
    try (Socket notListening = new Socket()) {
      notListening.bind(Server.ANY_PORT);
      String url = "http://api.test:" + notListening.getLocalPort();
      reopen(builder -> builder.register(HttpTools.request(http).maxDispatches(2)));

      Run waited = request("POST", url, "");

      assertThat(failure(waited)).startsWith("tool_unavailable");
      assertThat(waited.events()).extracting(Event::type).containsOnlyOnce("timer.set");
      assertThat(failure(request("POST", url, ", onOutage: return"))).startsWith("tool_failed");
    }
  }

  @Test
  void a_host_behind_a_wildcard_that_keeps_hanging_up_fails_the_call() {
    policy = LOCAL;

    assertThat(failure(request("GET", server.on("/", Server.HANG_UP), "")))
        .contains("sent 3 times");
  }
}
