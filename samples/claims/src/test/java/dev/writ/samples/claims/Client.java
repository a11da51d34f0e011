package dev.writ.samples.claims;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.PDPageContentStream;
import org.apache.pdfbox.pdmodel.font.PDType1Font;
import org.apache.pdfbox.pdmodel.font.Standard14Fonts;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Uses a running service over HTTP, as one signed-in person. */
record Client(int port, String user) {
  static final String PASSWORD = UUID.randomUUID().toString();
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  /** The settings that all tests share, and then further ones. */
  static String[] settings(Path folder, String... further) {
    Stream<String> usual =
        Stream.of(
            "--spring.profiles.active=demo",
            "--server.port=0",
            "--spring.main.banner-mode=off",
            "--logging.level.root=warn",
            "--claims.folder=" + folder,
            "--claims.mail.console=https://claims.example.com/writ/",
            "--demo.password=" + PASSWORD);
    return Stream.concat(usual, Stream.of(further)).toArray(String[]::new);
  }

  static Client of(ConfigurableApplicationContext service, String user) {
    return new Client(
        service.getEnvironment().getRequiredProperty("local.server.port", int.class), user);
  }

  static List<String> payouts(ConfigurableApplicationContext service, String customer) {
    return service
        .getBean(JdbcClient.class)
        .sql("SELECT euros || ' to ' || iban FROM payout WHERE customer = ? ORDER BY receipt")
        .param(customer)
        .query(String.class)
        .list();
  }

  /** A PDF file. The same arguments give the same bytes. */
  static byte[] receipt(String number, int euros, String note) throws IOException {
    try (PDDocument pdf = new PDDocument()) {
      pdf.setDocumentId(1L);
      pdf.addPage(new PDPage());
      try (PDPageContentStream page = new PDPageContentStream(pdf, pdf.getPage(0))) {
        page.beginText();
        page.setFont(new PDType1Font(Standard14Fonts.FontName.COURIER), 10);
        page.newLineAtOffset(40, 700);
        page.showText("Receipt " + number + " Total: EUR " + euros + ".00 " + note);
        page.endText();
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      pdf.save(bytes);
      return bytes.toByteArray();
    }
  }

  /** The wait that a mail links to, as a path in the API. */
  static String waitIn(String mail) {
    String start = "https://claims.example.com/writ/?page=";
    assertThat(mail).contains(start);
    return URLDecoder.decode(mail.substring(mail.indexOf(start) + start.length()).strip(), UTF_8);
  }

  /** Sends a message, with a receipt unless that is null, and gives the reply's status. */
  int send(String id, String text, byte[] receipt) throws IOException {
    String part = "--part\r\nContent-Disposition: form-data; name=";
    ByteArrayOutputStream form = new ByteArrayOutputStream();
    form.write((part + "text\r\n\r\n" + text + "\r\n").getBytes(UTF_8));
    if (receipt != null) {
      form.write(
          (part + "receipt; filename=a.pdf\r\nContent-Type: application/pdf\r\n\r\n")
              .getBytes(UTF_8));
      form.write(receipt);
      form.write("\r\n".getBytes(UTF_8));
    }
    form.write("--part--\r\n".getBytes(UTF_8));
    return exchange(
            HTTP,
            request("/chat/messages/" + id)
                .header("Content-Type", "multipart/form-data; boundary=part")
                .PUT(HttpRequest.BodyPublishers.ofByteArray(form.toByteArray())))
        .statusCode();
  }

  /** Sends a receipt, and gives the agent's answer, or else how the turn stands. */
  String claim(String id, byte[] receipt) throws IOException {
    assertThat(send(id, "Please pay this.", receipt)).isEqualTo(202);
    List<String> chat = chat();
    return chat.get(chat.size() - 1);
  }

  List<String> chat() {
    return json(get("/chat")).asList().stream()
        .map(turn -> turn.as(ChatController.Turn.class))
        .map(turn -> Objects.requireNonNullElse(turn.answer(), turn.status()))
        .toList();
  }

  /** Approves or denies as the console does, with the session's cookie and its CSRF token. */
  void decide(String verb, String wait) {
    HttpClient browser = HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
    JsonObject me = json(exchange(browser, request("/writ/api/v1/me"))).asObject();
    String[] runAndWait = wait.split("/waits/");
    HttpRequest.Builder post =
        request("/writ/api/v1" + runAndWait[0] + "/" + verb)
            .header("Content-Type", "application/json")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    Json.object().with("wait", runAndWait[1]).toString()));
    me.get("headers").asObject().members().forEach((name, it) -> post.header(name, it.asText()));
    json(exchange(browser, post));
  }

  HttpResponse<String> get(String path) {
    return exchange(HTTP, request(path));
  }

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth(user, PASSWORD, UTF_8));
  }

  static HttpResponse<String> exchange(HttpClient http, HttpRequest.Builder request) {
    return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  static JsonValue json(HttpResponse<String> reply) {
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return Json.parse(reply.body());
  }
}
