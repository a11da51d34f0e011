package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.SessionTurn;
import dev.writ.run.Tenant;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import dev.writ.server.WritServer;
import dev.writ.tool.Step;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions, named signals and child runs, on the store itself and through a running host. */
class SessionTest extends CliTest {
  private static final RunId CHAT = RunId.of("chat");
  private static final Flow ECHO =
      Flow.parse(
          """
          writ: 1
          name: echo
          inputs: {prompt: {type: string}}
          steps: [{id: say, uses: value, with: "re: ${{ inputs.prompt }}"}]
          outputs: {result: "${{ steps.say.output }}"}
          """);
  private static final Flow ORDER =
      Flow.parse(
          """
          writ: 1
          name: order
          steps: [{id: payment, uses: signal, with: {name: paid}, output: {type: number}}]
          outputs: {euros: "${{ steps.payment.output }}"}
          """);

  private Writ app;
  private WritServer server;
  private DuckDbStore held;
  private Object[] where = {};

  @BeforeEach
  void startTheApplication() {
    Step<JsonValue> delegate =
        Step.of(
            "delegate",
            JsonValue.class,
            (in, step) -> step.await(step.start(ORDER, Map.of()), JsonValue.class));
    held = DuckDbStore.open(store);
    app = Writ.builder().store(held).register(delegate).build();
    server =
        WritServer.builder(app)
            .port(0)
            .flows(ECHO)
            .token("otto's", Caller.of("otto", Role.OPERATOR))
            .start();
    env.put("WRIT_TOKEN", "otto's");
  }

  @AfterEach
  void stopIt() {
    server.close();
    app.close();
    held.close();
  }

  /** Later commands go through the host, or else it stops and they open the store. */
  private void reach(boolean remote) {
    if (remote) {
      where = new Object[] {"--url", server.uri()};
    } else {
      stopIt();
    }
  }

  private Object[] command(Object... words) {
    return Stream.concat(Stream.of(words), Stream.of(where)).toArray();
  }

  private static void assertFails(ErrorCode code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(WritException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void a_named_signal_is_taken_once(boolean remote) {
    app.start(ORDER, RunId.of("r1"), Map.of()).await();
    reach(remote);
    Object[] paid =
        command("signal", "r1", "--name", "paid", "--message-id", "e1", "--answer", "49.9");

    json(command("signal", "r1", "--name", "paid", "--answer", "1")).fails(2, "invalid_use");
    json(command(
            "signal",
            "r1",
            "--name",
            "paid",
            "--message-id",
            "e1",
            "--answer",
            "1",
            "--reason",
            "No."))
        .fails(2, "invalid_use");
    json(paid).exits(0);

    assertThat(json(command("resume", "r1")).exits(0).at("outputs.euros")).isEqualTo("49.9");
    assertThat(json(paid).exits(0).at("status")).isEqualTo("succeeded");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void a_session_of_two_runs_is_shown_as_idle_and_exported_whole(boolean remote) throws Exception {
    app.session(ECHO, CHAT).send("m1", "one").await();
    app.session(ECHO, CHAT).expiresAfter(Duration.ofDays(7)).send("m2", "two").await();
    reach(remote);
    Path file = folder.resolve("chat.writ");
    KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();

    assertThat(text(command("show", "chat")).out())
        .contains("Run chat of echo: continued in chat.writ-part2");
    assertThat(text(command("resume", "chat")).exits(0).out())
        .contains("Run chat.writ-part2 of echo: idle", "re: two", "waits for its next message")
        .doesNotContain("resume");

    assertThat(text(command("export", "chat", file)).exits(0).out()).contains("session chat");
    assertThat(Envelope.read(file).runs()).hasSize(2);
    assertThat(json("replay", file).exits(0).at("verdict")).isEqualTo("acceptable");
    json(command("export", "chat", file, "--sign", pem("key.pem", keys.getPrivate()))).exits(0);
    assertThat(Envelope.read(file).signer()).isPresent();
    assertThat(Envelope.read(file).runs()).hasSize(2);
    json(command("export", "chat.writ-part2", file)).exits(0);
    assertThat(Envelope.read(file).runs()).hasSize(1);
  }

  @Test
  void a_parent_says_which_child_it_waits_for() {
    Flow boss = Flow.builder("boss").step("a", "delegate", step -> step.with(Map.of())).build();
    RunId child = app.start(boss, RunId.of("r1"), Map.of()).await().children().get(0);
    reach(false);

    assertThat(text("show", "r1").out())
        .contains("Step a waits for a child run", "writ show " + child);
    assertThat(text("show", child).out()).containsPattern("parent +r1");
  }

  @Test
  void a_remote_handle_does_what_a_local_one_does() {
    try (Link link = new Link(server.uri().toString(), "otto's")) {
      RemoteRuns runs = new RemoteRuns(link, Tenant.DEFAULT);
      Session chat = runs.session(RunRequest.of(ECHO, CHAT).context(Map.of("customer", "c-17")));

      chat.send("m 1", "one");
      assertThat(chat.await(Duration.ofMinutes(1)).result(String.class)).isEqualTo("re: one");
      chat.expiresAfter(Duration.ofDays(7)).send("m2", "two", "otto");
      runs.session(CHAT).send("m3", "three");

      assertThat(chat.await().result(String.class)).isEqualTo("re: three");
      assertThat(chat.runs()).map(Run::id).containsExactly(CHAT, RunId.of("chat.writ-part2"));
      assertThat(chat.turns()).map(SessionTurn::messageId).containsExactly("m 1", "m2", "m3");
      assertThat(chat.turn("m 1").outputs()).isEqualTo(app.session(CHAT).turn("m 1").outputs());
      assertFails(
          ErrorCode.RUN_CONFLICT,
          runs.session(RunRequest.of(ECHO, CHAT).context(Map.of("customer", "c-18")))::turns);
      assertFails(ErrorCode.INVALID_USE, () -> chat.send("m4", "four", "somebody else"));
      assertThat(chat.close("otto", "Solved.").status()).isEqualTo(RunStatus.SUCCEEDED);
      assertFails(ErrorCode.SESSION_CLOSED, () -> chat.send("m4", "four"));
    }
  }
}
