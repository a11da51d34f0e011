package dev.writ.testkit;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.replay.Envelope;
import dev.writ.replay.Verdict;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.spi.Store;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WritAssertionsTest {
  private static final String MANIFEST =
      "{writ: 1, name: ticket, steps: [{id: resolve, uses: support}]}";

  private final AtomicInteger refunds = new AtomicInteger();
  private final Tool<Refund> refund =
      Tool.once("refund", Refund.class, r -> refunds.incrementAndGet());
  private final Step<JsonValue> support = refunding(50);

  @TempDir Path folder;

  record Refund(int amount) {}

  private Step<JsonValue> refunding(int amount) {
    return Step.of(
            "support", JsonValue.class, (in, context) -> context.call(refund, new Refund(amount)))
        .tools(refund);
  }

  private Path record(String manifest, RunMode mode) {
    Path file = folder.resolve("ticket.writ");
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(support).build()) {
      writ.start(RunRequest.of(Flow.parse(manifest), RunId.of("r1")).mode(mode))
          .await()
          .export(file);
    }
    return file;
  }

  private Path record() {
    return record(MANIFEST, RunMode.LIVE);
  }

  private static AbstractThrowableAssert<?, ?> assertFails(ThrowingCallable assertion) {
    return assertThatThrownBy(assertion).isInstanceOf(AssertionError.class);
  }

  @Test
  void an_agent_brings_its_tools_and_neither_they_nor_its_model_are_called() {
    AtomicInteger replies = new AtomicInteger();
    ModelClient client =
        new ModelClient() {
          @Override
          public String model() {
            return "scripted";
          }

          @Override
          public ModelReply complete(ModelRequest request, ToolCall call) {
            RequestedCall pay = new RequestedCall("1", "refund", "{\"amount\":50}");
            return ModelReply.of(
                Message.assistant(
                    "On it.", replies.incrementAndGet() == 1 ? List.of(pay) : List.of()));
          }
        };
    Agent agent = Agent.named("support").model(Model.of("main", client)).tools(refund);
    Path file = folder.resolve("agent.writ");
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(agent).build()) {
      writ.start(agent, RunId.of("r1"), "It broke.").await().export(file);
    }

    assertThatReplay(file)
        .against(agent)
        .hasVerdict(Verdict.ACCEPTABLE)
        .called("refund", 1)
        .called("model:main", 2);
    assertThatReplay(file).against(agent.instructions("Refuse.")).isUnacceptable();
    assertThat(refunds).hasValue(1);
    assertThat(replies).hasValue(2);
  }

  @Test
  void unchanged_code_is_acceptable_and_calls_no_tool() {
    assertThatReplay(record())
        .against(support)
        .isAcceptable()
        .hasVerdict(Verdict.ACCEPTABLE)
        .called("refund", 1);

    assertThat(refunds).hasValue(1);
  }

  @Test
  void changed_code_fails_with_the_step_the_path_and_both_values() {
    ReplayAssert replay = assertThatReplay(record()).against(refunding(500)).isUnacceptable();

    assertFails(replay::isAcceptable)
        .hasMessageContainingAll(
            "Verdict: unacceptable",
            "step resolve",
            "calls['refund#1'].input.amount",
            "recorded: 50\n",
            "replayed: 500");
  }

  @Test
  void todays_manifest_is_replayed_in_place_of_the_recorded_one() {
    RecordedRun recorded = assertThatReplay(record());
    Flow changed = Flow.parse(MANIFEST.replace("uses: support", "uses: support, with: 100%"));

    recorded.against(Flow.parse(MANIFEST), support).isAcceptable();
    assertFails(() -> recorded.against(changed, support).isAcceptable())
        .hasMessageContaining("replayed: \"100%\"");
  }

  @Test
  void another_verdict_than_the_expected_one_fails() {
    ReplayAssert replay = assertThatReplay(record()).against(support);

    assertFails(replay::isUnacceptable)
        .hasMessageContainingAll("verdict unacceptable", "Verdict: acceptable");
    assertFails(() -> replay.hasVerdict(Verdict.NON_CERTIFIABLE))
        .hasMessageContaining("verdict non_certifiable");
  }

  @Test
  void a_warning_is_acceptable_unless_the_exact_verdict_is_asked_for() {
    Path direct = record(MANIFEST.replace("support", "refund, with: {amount: 5}"), RunMode.LIVE);
    ReplayAssert replay = assertThatReplay(direct).against().isAcceptable();

    assertFails(() -> replay.hasVerdict(Verdict.ACCEPTABLE))
        .hasMessageContaining("Warning: Tool refund was not given");
  }

  @Test
  void a_dry_run_is_not_acceptable() {
    ReplayAssert replay = assertThatReplay(record(MANIFEST, RunMode.DRY_RUN)).against(support);

    assertFails(replay::isAcceptable)
        .hasMessageContainingAll("non_certifiable", "Warning: This is a dry-run");
  }

  @Test
  void a_wrong_number_of_calls_fails() {
    ReplayAssert replay = assertThatReplay(record()).against(support);

    assertFails(() -> replay.called("refund", 0)).hasMessageContaining("refund 0 time(s), not 1");
    assertFails(() -> replay.called("refnud", 1)).hasMessageContaining("it called [refund]");
  }

  @Test
  void a_denied_call_is_not_counted() {
    Path denied =
        record(MANIFEST.replace("steps:", "policy: {deny: ['tool:refund']}, steps:"), RunMode.LIVE);

    assertThatReplay(denied).against(support).isAcceptable().called("refund", 0);
  }

  @Test
  void a_change_that_the_recording_does_not_test_is_named() {
    ReplayAssert replay =
        assertThatReplay(record())
            .against(Flow.parse(MANIFEST.replace("steps:", "concurrency: 2, steps:")), support)
            .isAcceptable();

    assertFails(() -> replay.hasVerdict(Verdict.ACCEPTABLE))
        .hasMessageContaining(
            "Warning: Changed since the recording: concurrency was nothing and is now 2.");
  }

  @Test
  void calls_are_not_counted_in_a_replay_that_stopped_early() {
    ReplayAssert replay = assertThatReplay(record()).against(refunding(500));

    assertFails(() -> replay.called("refund", 0)).hasMessageContaining("to reach its end");
  }

  @Test
  void a_name_is_looked_up_in_the_folders_and_jars_of_the_class_path() throws IOException {
    Path jar = folder.resolve("runs.jar");
    try (FileSystem zip = FileSystems.newFileSystem(jar, Map.of("create", "true"))) {
      Files.copy(record(), zip.getPath("packed.writ"));
    }
    ClassLoader original = Thread.currentThread().getContextClassLoader();
    try (var loader = new URLClassLoader(new URL[] {folder.toUri().toURL(), jar.toUri().toURL()})) {
      Thread.currentThread().setContextClassLoader(loader);

      assertThatReplay("ticket.writ").against(support).isAcceptable();
      assertThatReplay("packed.writ").against(support).isAcceptable();
    } finally {
      Thread.currentThread().setContextClassLoader(original);
    }
  }

  @Test
  void a_name_that_is_no_resource_is_a_file() {
    assertThatReplay(record().toString()).against(support).isAcceptable();

    assertThatThrownBy(() -> assertThatReplay("missing.writ"))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("missing.writ");
  }

  @Test
  void an_edited_envelope_is_refused() throws IOException {
    Path file = record();
    Files.writeString(file, Files.readString(file).replace("\"amount\":50", "\"amount\":500"));

    assertThatThrownBy(() -> assertThatReplay(file))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("does not match its hash");
  }

  @Test
  void a_second_run_is_compared_and_its_difference_shown() {
    RecordedRun recorded = assertThatReplay(record());
    RunRequest request = RunRequest.of(Flow.parse(MANIFEST), RunId.of("r2"));
    refunds.set(0);

    recorded.comparedWith(Bank.run(request, support)).isAcceptable().called("refund", 1);
    assertFails(() -> recorded.comparedWith(Bank.run(request, refunding(5))).isAcceptable())
        .hasMessageContaining("recorded: 50\n  compared: 5");
  }

  @Test
  void a_signature_can_be_required() throws Exception {
    KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    String pem = "-----BEGIN %1$s KEY-----\n%2$s\n-----END %1$s KEY-----";
    String trusted =
        pem.formatted("PUBLIC", Base64.getEncoder().encodeToString(keys.getPublic().getEncoded()));
    Path file = record();

    assertThatThrownBy(() -> assertThatReplay(file).signedBy(trusted))
        .hasMessageContaining("not signed");
    Envelope.read(file)
        .exportSigned(
            file,
            pem.formatted(
                "PRIVATE", Base64.getEncoder().encodeToString(keys.getPrivate().getEncoded())));
    assertThatReplay(file).signedBy(trusted).against(support).isAcceptable();
  }
}
