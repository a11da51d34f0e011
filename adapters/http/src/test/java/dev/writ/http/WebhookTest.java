package dev.writ.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.Subscription;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.policy.Secret;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookTest {
  /** The key of the vector with which the libraries of Standard Webhooks are tested. */
  private static final String KEY = "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

  private static final String NEXT_KEY = "whsec_" + "N".repeat(32);
  private static final String LOCAL = "hosts: [127.0.0.1], privateNetwork: true";
  private static final Flow PAY =
      Flow.parse("{writ: 1, name: f, steps: [{id: a, uses: pay, with: ana}]}");

  private final Semaphore answered = new Semaphore(0);
  private Server server;
  private Secret key;

  @TempDir Path folder;

  @BeforeEach
  void start() throws IOException {
    server = Server.plain();
    key = secret("key", KEY + "\n");
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private Secret secret(String name, String value) throws IOException {
    return Secret.file(Files.writeString(folder.resolve(name), value).toString());
  }

  private Policy granting(String network) {
    return Policy.parse(
        "{%s, secrets: ['file:%s', 'file:%s']}"
            .formatted(network, folder.resolve("key"), folder.resolve("next")));
  }

  private Webhook hook(Server.Handler... replies) {
    Server.Handler inTurn = Server.inTurn(replies);
    server.on(
        "/hook",
        exchange -> {
          answered.release();
          inTurn.handle(exchange);
        });
    return Webhook.to(server.url("127.0.0.1", "/hook"), key);
  }

  private Subscription subscription(Webhook hook) {
    return Subscription.of("crm", "approval.requested", hook)
        .backOff(Duration.ofMillis(5), Duration.ofSeconds(5));
  }

  private static Writ.Builder builder() {
    return Writ.builder()
        .store(Store.inMemory())
        .register(Tool.once("pay", String.class, to -> to).askWhen(to -> true));
  }

  /** Asks for an approval, and returns the run once the server has had that many requests. */
  private Run deliver(Webhook hook, int requests) throws InterruptedException {
    try (Writ writ = builder().subscription(subscription(hook).policy(granting(LOCAL))).build()) {
      Run run = writ.start(PAY, RunId.of("r.1"), Map.of()).await();
      answered.acquire(requests);
      return run;
    }
  }

  private static String signature(String value, Server.Seen request) {
    return WebhookKey.parse(Secret.env("KEY"), value)
        .sign(
            request.header("webhook-id"),
            Long.parseLong(request.header("webhook-timestamp")),
            request.body());
  }

  private static AbstractStringAssert<?> assertRefused(ErrorCode code, Writ.Builder builder) {
    WritException error = catchThrowableOfType(WritException.class, builder::build);
    assertThat(error.code()).as(error.getMessage()).isEqualTo(code);
    return assertThat(error.getMessage());
  }

  @Test
  void it_signs_the_published_vector() {
    assertThat(
            WebhookKey.parse(key, KEY)
                .sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, "{\"test\": 2432232314}"))
        .isEqualTo("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
  }

  @Test
  void a_request_is_signed_and_names_the_run_and_the_wait_and_nothing_of_the_call()
      throws InterruptedException {
    Run run = deliver(hook(Server.reply(204, "")), 1);

    Server.Seen request = server.seen.get(0);
    Event asked =
        run.events().stream()
            .filter(event -> event.type().equals("approval.requested"))
            .findAny()
            .orElseThrow();
    assertThat(server.requests()).containsExactly("POST /hook");
    assertThat(request.header("webhook-signature")).isEqualTo(signature(KEY, request));
    assertThat(request.header("webhook-id")).matches("evt_[0-9a-f]{32}");
    assertThat(Instant.ofEpochSecond(Long.parseLong(request.header("webhook-timestamp"))))
        .isBetween(asked.time().minusSeconds(1), Instant.now());
    assertThat(Json.parse(request.body()))
        .isEqualTo(
            Json.from(
                Map.of(
                    "type", "approval.requested",
                    "timestamp", asked.time().toString(),
                    "data",
                        Map.of(
                            "tenant",
                            "default",
                            "run",
                            "r.1",
                            "sequence",
                            asked.sequence(),
                            "step",
                            "a",
                            "wait",
                            run.approvals().get(0).id()))));
  }

  @Test
  void details_and_a_second_signature_are_sent_on_request() throws Exception {
    Run run =
        deliver(
            hook(Server.reply(200, "ok")).withDetails().alsoSignedWith(secret("next", NEXT_KEY)),
            1);

    Server.Seen request = server.seen.get(0);
    assertThat(request.header("webhook-signature"))
        .isEqualTo(signature(KEY, request) + " " + signature(NEXT_KEY, request));
    assertThat(run.events())
        .extracting(Event::data)
        .contains(
            Json.parse(request.body()).asObject().get("data").asObject().get("details").asObject());
  }

  @Test
  void every_failure_brings_the_same_message_again_and_no_redirect_is_followed()
      throws InterruptedException {
    deliver(
        hook(
            Server.reply(500, ""),
            Server.HANG_UP,
            Server.redirect(303, "/elsewhere"),
            Server.reply(410, ""),
            Server.reply(200, "")),
        5);

    assertThat(server.requests()).hasSize(5).containsOnly("POST /hook");
    assertThat(server.seen)
        .extracting(request -> request.header("webhook-id") + request.body())
        .containsOnly(server.seen.get(0).header("webhook-id") + server.seen.get(0).body());
  }

  @Test
  void a_receiver_is_not_called_for_as_long_as_it_asks() throws InterruptedException {
    List<Long> times = new CopyOnWriteArrayList<>();
    deliver(
        hook(
            exchange -> {
              times.add(System.nanoTime());
              Server.reply(times.size() == 1 ? 429 : 200, "", "retry-after-ms", "300")
                  .handle(exchange);
            }),
        2);

    assertThat(Duration.ofNanos(times.get(1) - times.get(0)))
        .isGreaterThanOrEqualTo(Duration.ofMillis(300));
  }

  @Test
  void what_is_not_granted_is_refused_when_the_runtime_is_built() {
    Subscription crm = subscription(hook(Server.reply(200, "")));

    assertRefused(ErrorCode.DENIED, builder().subscription(crm))
        .contains("crm", "Subscription.policy");
    assertRefused(
            ErrorCode.DENIED, builder().subscription(crm.policy(granting("hosts: [127.0.0.1]"))))
        .contains("privateNetwork");
    assertRefused(
            ErrorCode.DENIED, builder().subscription(crm.policy(Policy.parse("{" + LOCAL + "}"))))
        .contains("secrets");
    assertRefused(
            ErrorCode.DENIED,
            builder()
                .policy(granting("privateNetwork: true"))
                .subscription(crm.policy(granting(LOCAL))))
        .contains("hosts");
    builder().policy(granting(LOCAL)).subscription(crm).build().close();
    assertThat(server.seen).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hunter2-hunter2-hunter2-hunter22",
        "whsec_hunter22",
        "whsec_hunter2!hunter2!hunter2!hunter2!"
      })
  void a_key_of_another_form_is_refused_and_not_repeated(String value) throws IOException {
    secret("key", value);

    assertRefused(
            ErrorCode.INVALID_INPUT,
            builder().subscription(subscription(hook(Server.HANG_UP)).policy(granting(LOCAL))))
        .contains("whsec_", "Base64")
        .doesNotContain("hunter2");
  }

  @Test
  void a_turns_request_names_its_message() throws InterruptedException {
    Agent clerk = Agent.named("clerk").model(ScriptedModel.of("main", List.of("Hello.")));
    Subscription turns =
        Subscription.of("crm", "turn.succeeded", hook(Server.reply(204, "")))
            .policy(granting(LOCAL));
    try (Writ writ = builder().register(clerk).subscription(turns).build()) {
      writ.session(clerk, RunId.of("chat")).send("m1", "Hi.");
      answered.acquire();
    }

    assertThat(server.seen.get(0).body()).contains("\"messageId\":\"m1\"").doesNotContain("Hello.");
  }
}
