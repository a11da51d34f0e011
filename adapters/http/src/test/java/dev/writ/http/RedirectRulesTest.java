package dev.writ.http;

import static dev.writ.http.Server.redirect;
import static dev.writ.http.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.run.Run;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedirectRulesTest extends ToolTest {
  private static final String ADMIN = "endsWith(input.url, '/admin')";

  private void rule(String decision, String when) {
    policy =
        LOCAL + ", redirects: true, %s: [{tool: 'http.*', when: \"%s\"}]".formatted(decision, when);
    server.on("/admin", reply(200, "secret", "Content-Type", "text/plain"));
  }

  @ParameterizedTest
  @CsvSource({"http.request,deny", "http.request,ask", "http.fetch,deny", "http.fetch,ask"})
  void a_rule_judges_every_hop(String tool, String decision) {
    rule(decision, ADMIN);
    server.on("/second", redirect(302, "/x/../%61dmin"));
    URI url = server.on("/first", redirect(302, "/second"));

    assertThat(failure(run(tool, "url: '" + url + "'", ""))).startsWith("denied").contains(ADMIN);
    assertThat(server.requests()).contains("GET /second").doesNotContain("GET /admin");
  }

  @Test
  void a_rule_judges_where_robots_txt_leads() {
    rule("deny", ADMIN);
    server.on("/robots.txt", redirect(302, "/admin"));

    assertThat(failure(run("http.fetch", "url: '" + server.url("api.test", "/") + "'", "")))
        .startsWith("denied");
    assertThat(server.requests()).containsExactly("GET /robots.txt");
  }

  @Test
  void a_write_whose_redirect_is_refused_fails_as_sent() {
    rule("deny", ADMIN);
    URI url = server.on("/pay", redirect(303, "/admin"));

    Run run = run("http.request", "method: POST, url: '" + url + "'", "");

    assertThat(failure(run)).startsWith("denied").contains("was sent");
    assertThat(writ.derive(Derivation.retry(run.id()), "ana", "").await().approvals())
        .as("A retry asks before it sends the write again")
        .hasSize(1);
    assertThat(server.requests()).containsExactly("POST /pay");
  }

  @Test
  void rules_see_the_method_headers_and_body_that_a_hop_really_has() {
    rule(
        "deny",
        "endsWith(input.url, '/admin') and (input.method != 'GET' or has(input.body) or has(input.headers['x-key']))");
    String with = "method: POST, body: a, headers: {X-Key: k}, url: '%s'";
    URI away = server.on("/away", redirect(303, server.url("other.test", "/admin")));
    URI here = server.on("/here", redirect(303, "/admin"));

    assertThat(output(run("http.request", with.formatted(away), "")).get("body").asText())
        .isEqualTo("secret");
    assertThat(failure(run("http.request", with.formatted(here), ""))).startsWith("denied");
  }
}
