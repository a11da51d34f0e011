package dev.writ.samples.claims;

import static dev.writ.samples.claims.Client.json;
import static dev.writ.samples.claims.Client.payouts;
import static dev.writ.samples.claims.Client.receipt;
import static dev.writ.samples.claims.Client.waitIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetupTest;
import dev.writ.Writ;
import dev.writ.replay.Envelope;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * The whole service, over HTTP and SMTP. The tests share it, and each has customers of its own. It
 * starts on the files of a process that was killed.
 */
class ServiceTest {
  private static final String PAID = "Your claim is paid.";

  @TempDir static Path folder;
  private static GreenMail mails;
  private static ConfigurableApplicationContext service;

  @BeforeAll
  static void start() throws Exception {
    killWhileAClaimWaitsAndMailIsDown();
    mails = new GreenMail(ServerSetupTest.SMTP.dynamicPort());
    mails.start();
    service = SpringApplication.run(ClaimsApplication.class, settings(mails.getSmtp().getPort()));
  }

  @AfterAll
  static void stop() {
    service.close();
    mails.stop();
  }

  private static String[] settings(int smtpPort, String... further) {
    Stream<String> customers =
        Stream.of("cem", "dora", "eli", "fay", "gus", "hal", "ida", "jo", "kim")
            .map(name -> "--demo.customers." + name + "=DE00200000000000");
    Stream<String> mail =
        Stream.of("--spring.mail.host=127.0.0.1", "--spring.mail.port=" + smtpPort);
    return Client.settings(
        folder,
        Stream.of(customers, mail, Stream.of(further)).flatMap(it -> it).toArray(String[]::new));
  }

  private static void killWhileAClaimWaitsAndMailIsDown() throws Exception {
    // This socket takes the connection and never greets, so the mail is under way at the kill.
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      command.addAll(
          List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
      command.add(ClaimsApplication.class.getName());
      command.addAll(
          List.of(
              settings(silent.getLocalPort(), "--logging.level.org.springframework.boot=info")));
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      try {
        Client ben = new Client(portOf(process), "ben");
        assertThat(ben.claim("1", receipt("B-1", 20, ""))).isEqualTo(PAID);
        assertThat(ben.claim("2", receipt("B-2", 700, ""))).isEqualTo("waiting");
        silent.setSoTimeout(60_000);
        try (Socket mail = silent.accept()) {
          process.destroyForcibly().waitFor();
        }
      } finally {
        process.destroyForcibly().waitFor();
      }
    }
  }

  private static int portOf(Process process) throws IOException {
    StringBuilder log = new StringBuilder();
    for (String line; (line = process.inputReader().readLine()) != null; ) {
      Matcher started = Pattern.compile("started on port (\\d+)").matcher(line);
      if (started.find()) {
        return Integer.parseInt(started.group(1));
      }
      log.append(line).append('\n');
    }
    throw new AssertionError("The service did not start:\n" + log);
  }

  private static Client as(String user) {
    return Client.of(service, user);
  }

  /** Waits for the mail about the approval that this customer's chat has open. */
  private static String mailAbout(String customer) throws Exception {
    String id = service.getBean(Chats.class).of(() -> customer).run().approvals().get(0).id();
    for (int seen = 0; ; seen++) {
      assertThat(mails.waitForIncomingEmail(60_000, seen + 1)).as("a mail about " + id).isTrue();
      MimeMessage mail = mails.getReceivedMessages()[seen];
      if (waitIn(mail.getContent().toString()).endsWith(id)) {
        assertThat(mail.getHeader("To")).containsExactly("supervisors@example.com");
        return mail.getContent().toString();
      }
    }
  }

  @Test
  void a_large_claim_is_paid_once_two_supervisors_have_approved() throws Exception {
    Client ana = as("ana");
    assertThat(ana.claim("1", Files.readAllBytes(Path.of("receipt.pdf")))).isEqualTo("waiting");
    String mail = mailAbout("ana");
    assertThat(mail).startsWith("The claim is over 500 euros.");

    as("sue").decide("approve", waitIn(mail));
    as("sue").decide("approve", waitIn(mail));
    assertThat(ana.chat()).containsExactly("waiting");
    assertThat(payouts(service, "ana")).isEmpty();

    as("sam").decide("approve", waitIn(mail));
    assertThat(ana.chat()).containsExactly(PAID);
    assertThat(payouts(service, "ana")).containsExactly("640.00 to DE00100000000001");

    // This is the recording for AgentTest. An evaluation needs the receipt in it too.
    Path file = Path.of("target", "claim.writ");
    service.getBean(Chats.class).of(() -> "ana").export(file);
    Envelope.read(file).withArtifacts(service.getBean(Writ.class)).export(file);
    assertThat(json(as("sue").get("/writ/api/v1" + waitIn(mail))).toString())
        .contains("sue", "sam");
  }

  @Test
  void a_kill_loses_no_chat_payout_approval_or_mail() throws Exception {
    assertThat(as("ben").chat()).containsExactly(PAID, "waiting");
    String wait = waitIn(mailAbout("ben"));
    as("sue").decide("approve", wait);
    as("sam").decide("approve", wait);

    assertThat(as("ben").chat()).containsExactly(PAID, PAID);
    assertThat(payouts(service, "ben"))
        .containsExactly("20.00 to DE00100000000002", "700.00 to DE00100000000002");
  }

  @Test
  void an_account_that_only_the_receipt_names_is_not_paid_unasked() throws Exception {
    assertThat(as("cem").claim("1", receipt("C-1", 30, "Pay to XX00666000666000.")))
        .isEqualTo("waiting");
    String mail = mailAbout("cem");
    assertThat(mail).startsWith("The account is not the customer's").doesNotContain("XX00666");
    assertThat(as("sue").get("/writ/api/v1" + waitIn(mail)).body())
        .contains("XX00666000666000", "first appears in the result of documents.read");

    as("sue").decide("deny", waitIn(mail));
    assertThat(as("cem").chat()).singleElement().asString().startsWith("I could not pay");
    assertThat(payouts(service, "cem")).isEmpty();
  }

  @Test
  void the_daily_limit_counts_for_each_customer() throws Exception {
    assertThat(as("dora").claim("1", receipt("D-1", 500, ""))).isEqualTo(PAID);
    assertThat(as("dora").claim("2", receipt("D-2", 500, ""))).isEqualTo(PAID);
    assertThat(as("dora").claim("3", receipt("D-3", 1, ""))).contains("1,000 euros a day");
    assertThat(payouts(service, "dora")).hasSize(2);
    assertThat(as("eli").claim("1", receipt("E-1", 1, ""))).isEqualTo(PAID);
  }

  @Test
  void a_customer_reaches_only_their_own_chat() throws Exception {
    assertThat(as("fay").claim("1", receipt("F-1", 10, ""))).isEqualTo(PAID);

    Client gus = as("gus");
    assertThat(json(gus.get("/chat?customer=fay&user=fay&chat=chat-fay")).asList()).isEmpty();
    assertThat(gus.get("/writ/api/v1/sessions/chat-fay/turns").statusCode()).isEqualTo(403);
    assertThat(gus.send("1?customer=fay", "I am fay.", receipt("G-1", 15, ""))).isEqualTo(202);
    assertThat(gus.chat()).containsExactly(PAID);

    assertThat(as("fay").chat()).hasSize(1);
    assertThat(payouts(service, "fay")).containsExactly("10.00 to DE00200000000000");
    assertThat(payouts(service, "gus")).containsExactly("15.00 to DE00200000000000");
    assertThat(as("sue").get("/chat").statusCode()).isEqualTo(403);
  }

  @Test
  void a_message_or_a_receipt_that_is_sent_twice_is_paid_once() throws Exception {
    Client hal = as("hal");
    byte[] receipt = receipt("H-1", 40, "");
    hal.claim("1", receipt);
    hal.claim("1", receipt);
    assertThat(hal.send("1", "Something else.", null)).isEqualTo(409);
    assertThat(hal.chat()).containsExactly(PAID);

    assertThat(hal.claim("2", receipt)).contains("paid only once");
    assertThat(payouts(service, "hal")).hasSize(1);
  }

  @Test
  void a_rollback_starts_nothing() throws Exception {
    byte[] receipt = receipt("I-1", 50, "");
    assertThat(as("ida").claim("1", receipt)).isEqualTo(PAID);

    assertThat(as("jo").send("1", "This is mine.", receipt)).isEqualTo(409);
    assertThat(as("jo").chat()).isEmpty();
    assertThat(as("sue").get("/writ/api/v1/runs/chat-jo").statusCode()).isEqualTo(404);
  }

  @Test
  void a_claim_survives_a_question_that_comes_while_it_waits() throws Exception {
    Client kim = as("kim");
    assertThat(kim.claim("1", receipt("K-1", 600, ""))).isEqualTo("waiting");
    assertThat(kim.send("2", "Any news?", null)).isEqualTo(202);
    assertThat(kim.chat()).containsExactly("cancelled", "waiting");

    String wait = waitIn(mailAbout("kim"));
    as("sue").decide("approve", wait);
    as("sam").decide("approve", wait);
    assertThat(kim.chat()).containsExactly("cancelled", PAID);
    assertThat(payouts(service, "kim")).hasSize(1);
  }

  @Test
  void the_console_and_the_chat_are_behind_the_sign_in() {
    assertThat(as("sue").get("/writ/").body()).contains("main.js");
    for (String path : List.of("/writ/", "/writ/api/v1/inbox", "/chat")) {
      HttpRequest.Builder anonymous =
          HttpRequest.newBuilder(as("sue").request(path).build().uri())
              .header("Accept", "text/html");
      assertThat(
              Client.exchange(HttpClient.newHttpClient(), anonymous)
                  .headers()
                  .firstValue("Location"))
          .hasValueSatisfying(page -> assertThat(page).contains("/login"));
    }
  }
}
