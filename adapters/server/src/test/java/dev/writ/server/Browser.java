package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Headless Chromium, driven over W3C WebDriver. Elements are named by XPath, and waited for. */
final class Browser implements AutoCloseable {
  static final String ENTER = "\uE007";
  static final String TAB = "\uE004";
  static final String ESCAPE = "\uE00C";

  private static final Pattern PORT = Pattern.compile("started successfully on port (\\d+)");

  private final Process driver;
  private String base;

  Browser(Path downloads) throws IOException {
    driver =
        new ProcessBuilder("chromedriver", "--port=0")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      base =
          "http://127.0.0.1:"
              + driver
                  .inputReader()
                  .lines()
                  .map(PORT::matcher)
                  .filter(Matcher::find)
                  .findFirst()
                  .orElseThrow()
                  .group(1)
              + "/session";
      List<String> flags =
          new ArrayList<>(
              List.of(
                  "--headless",
                  "--disable-gpu",
                  "--disable-quic",
                  "--disable-dev-shm-usage",
                  "--no-first-run",
                  "--disable-background-networking",
                  "--disable-component-update",
                  "--disable-sync",
                  "--window-size=1280,900"));
      if (System.getProperty("user.name").equals("root")) {
        flags.add("--no-sandbox"); // Chromium does not start as root with its sandbox.
      }
      Map<String, Object> wanted =
          Map.of(
              "goog:chromeOptions",
                  Map.of(
                      "args",
                      flags,
                      "prefs",
                      Map.of("download.default_directory", downloads.toString())),
              "goog:loggingPrefs", Map.of("browser", "SEVERE"),
              "timeouts", Map.of("implicit", 12_000));
      base +=
          "/"
              + post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                  .asObject()
                  .get("sessionId")
                  .asText();
    } catch (RuntimeException | AssertionError e) {
      stopDriver();
      throw e;
    }
  }

  void open(String url) {
    post("/url", Map.of("url", url));
  }

  void signIn(Shop shop, String token) {
    open(shop.server.uri().toString());
    type("token", token + ENTER);
    find("//h1[.='Inbox']");
  }

  String find(String xpath) {
    return pathOf(post("/element", Map.of("using", "xpath", "value", xpath)));
  }

  private static String pathOf(JsonValue element) {
    return "/element/" + element.asObject().members().values().iterator().next().asText();
  }

  String text(String xpath) {
    return onElement(xpath, "GET", "/text", "").asText();
  }

  void click(String xpath) {
    onElement(xpath, "POST", "/click", "{}");
  }

  void press(String label) {
    click("(//*[self::button or self::a][.='" + label + "'])[last()]");
  }

  void type(String name, String keys) {
    String control = find("//*[@name='" + name + "']");
    post(control + "/clear", Map.of());
    post(control + "/value", Map.of("text", keys));
  }

  /** Presses keys wherever the focus is. */
  void keys(String keys) {
    List<Map<String, String>> strokes =
        keys.codePoints()
            .mapToObj(Character::toString)
            .flatMap(
                key ->
                    Stream.of("keyDown", "keyUp").map(type -> Map.of("type", type, "value", key)))
            .toList();
    post(
        "/actions",
        Map.of("actions", List.of(Map.of("type", "key", "id", "keyboard", "actions", strokes))));
  }

  /** Presses Tab until the focus is on the element, and fails if it never gets there. */
  void tabTo(String xpath) {
    String wanted = find(xpath);
    for (int pressed = 0; !wanted.equals(pathOf(send("GET", "/element/active", ""))); pressed++) {
      assertThat(pressed).as("Tabs to %s", xpath).isLessThan(80);
      keys(TAB);
    }
  }

  void reload() {
    post("/refresh", Map.of());
  }

  /** A headless window has a least width, so a phone's is emulated. */
  void width(int pixels) {
    post(
        "/goog/cdp/execute",
        Map.of(
            "cmd",
            "Emulation.setDeviceMetricsOverride",
            "params",
            Map.of("width", pixels, "height", 900, "deviceScaleFactor", 1, "mobile", false)));
  }

  long count(String selector) {
    return evaluate("document.querySelectorAll('" + selector + "').length").asLong();
  }

  String value(String name) {
    return send("GET", find("//*[@name='" + name + "']") + "/property/value", "").asText();
  }

  JsonValue evaluate(String expression) {
    return post("/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
  }

  /**
   * Errors that scripts threw, and what the content security policy refused. Replies that were
   * errors are left out.
   */
  List<String> complaints() {
    return post("/se/log", Map.of("type", "browser")).asList().stream()
        .map(JsonValue::asObject)
        .filter(entry -> !entry.get("source").asText().equals("network"))
        .map(entry -> entry.get("message").asText())
        .toList();
  }

  private JsonValue post(String path, Object body) {
    return send("POST", path, Json.from(body).toString());
  }

  /** A live page can replace an element between two requests, and then it is found again. */
  private JsonValue onElement(String xpath, String method, String action, String body) {
    HttpResponse<String> reply;
    do {
      reply = request(method, find(xpath) + action, body);
    } while (reply.body().contains("\"error\":\"stale element reference\""));
    return valueOf(reply, xpath);
  }

  private JsonValue send(String method, String path, String body) {
    return valueOf(request(method, path, body), path + " " + body);
  }

  private static JsonValue valueOf(HttpResponse<String> reply, String about) {
    JsonValue value = Json.parse(reply.body()).asObject().get("value");
    assertThat(reply.statusCode())
        .as(() -> about + ": " + value.asObject().get("message"))
        .isEqualTo(200);
    return value;
  }

  private HttpResponse<String> request(String method, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(base + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    return Client.HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }

  @Override
  public void close() {
    try {
      send("DELETE", "", "");
    } finally {
      stopDriver();
    }
  }

  private void stopDriver() {
    driver.descendants().forEach(ProcessHandle::destroyForcibly);
    driver.destroyForcibly().onExit().join();
  }
}
