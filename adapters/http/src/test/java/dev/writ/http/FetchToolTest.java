package dev.writ.http;

import static dev.writ.http.Server.redirect;
import static dev.writ.http.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FetchToolTest extends ToolTest {
  private static final Server.Handler PAGE = reply(200, "words", "Content-Type", "text/plain");

  private Run fetch(URI url) {
    return run("http.fetch", "url: '" + url + "'", "");
  }

  @Test
  void a_page_is_its_title_and_its_visible_text_line_by_line() {
    byte[] html =
        """
        <meta charset="iso-8859-1"><title>Menü</title><style>p {}</style>
        <h1>Café &amp; tea</h1><script>alert(1)</script><p hidden>unseen</p>
        <p>Open
           <b>daily</b>, <ins>now</ins> <a href="/x">late</a>.<br>Come in.</p>
        <ul><li>one<li>two</ul>
        <table><tr><th>Tea<td>3<tr><th>Cake<td>4</table>
        <pre>if open:
          enter</pre>
        """
            .getBytes(StandardCharsets.ISO_8859_1);
    JsonObject page = output(fetch(server.on("/", reply(200, html, "Content-Type", "text/html"))));

    assertThat(page.get("title").asText()).isEqualTo("Menü");
    assertThat(page.get("text").asText().lines())
        .containsExactly(
            "Café & tea",
            "Open daily, now late.",
            "Come in.",
            "one",
            "two",
            "Tea | 3",
            "Cake | 4",
            "if open:",
            "  enter");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"text/plain", "application/json", "application/ld+json; charset=nonsense"})
  void text_and_json_stay_as_they_are(String type) {
    URI url = server.on("/", reply(200, "[ \"<b>é\" ]\n", "Content-Type", type));
    assertThat(output(fetch(url)).get("text").asText()).isEqualTo("[ \"<b>é\" ]\n");
  }

  @Test
  void what_is_not_a_page_is_a_failure() {
    assertThat(
            failure(
                fetch(server.on("/pdf", reply(200, "%PDF", "Content-Type", "application/pdf")))))
        .contains("application/pdf");
    assertThat(failure(fetch(server.url("api.test", "/missing")))).contains("not_found", "404");
    assertThat(failure(fetch(server.on("/moved", redirect(301, "/")))))
        .contains("policy.redirects");
  }

  @ParameterizedTest
  @CsvSource({
    "/news, true",
    "/shop/cart, false",
    "/shop/open/tea, true",
    "/%73hop/cart, false",
    "/a.csv, false",
    "/a.csv.txt, true"
  })
  void the_longest_rule_of_our_own_group_decides(String path, boolean allowed) {
    server.on(
        "/robots.txt",
        reply(
            200,
            """
        User-agent: *
        Disallow: /

        User-agent: WRIT
        Crawl-delay: 86400
        Disallow: /shop
        Allow: /shop/open
        Disallow: /*.csv$
        """));
    Run run = fetch(server.on(path, PAGE));
    assertThat(run.status()).isEqualTo(allowed ? RunStatus.SUCCEEDED : RunStatus.FAILED);
    assertThat(server.seen)
        .hasSize(allowed ? 2 : 1)
        .allMatch(seen -> seen.header("User-Agent").equals("Writ"));
  }

  @ParameterizedTest
  @CsvSource({"403, true", "404, true", "429, false", "503, false", "301, false"})
  void a_missing_robots_file_allows_all_and_an_unreachable_one_nothing(
      int status, boolean allowed) {
    server.on("/robots.txt", reply(status, ""));
    assertThat(fetch(server.on("/", PAGE)).status())
        .isEqualTo(allowed ? RunStatus.SUCCEEDED : RunStatus.FAILED);
    assertThat(server.requests().contains("GET /")).isEqualTo(allowed);
  }

  @Test
  void a_huge_robots_file_is_read_as_far_as_the_limit() {
    server.on(
        "/robots.txt", reply(200, "User-agent: *\nDisallow: /\n" + "# filler\n".repeat(100_000)));
    assertThat(failure(fetch(server.on("/", PAGE)))).contains("denied", "robots.txt");
  }

  @Test
  void each_hop_obeys_the_robots_file_of_its_own_site() throws IOException {
    policy = LOCAL + ", redirects: true";
    try (Server other = Server.plain()) {
      other.on("/robots.txt", redirect(301, "/rules"));
      other.on("/rules", reply(200, "User-agent: *\nDisallow: /private"));
      URI open = other.on("/open", PAGE);

      assertThat(output(fetch(server.on("/a", redirect(302, open)))).get("url").asText())
          .isEqualTo(open.toString());
      assertThat(failure(fetch(server.on("/b", redirect(302, other.on("/private", PAGE))))))
          .contains("denied", "robots.txt");
      assertThat(other.requests()).doesNotContain("GET /private");
    }
  }

  @Test
  void a_page_in_an_encoding_that_it_does_not_declare_is_refused_and_not_garbled() {
    byte[] html = "<p>René".getBytes(StandardCharsets.ISO_8859_1);

    assertThat(failure(fetch(server.on("/", reply(200, html, "Content-Type", "text/html")))))
        .contains("invalid_output", "not valid UTF-8");
  }
}
