package dev.writ.core.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.RunRequest;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.eval.Eval;
import dev.writ.eval.Trial;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.replay.Envelope;
import dev.writ.run.Artifact;
import dev.writ.run.Attachment;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pictures and documents, from the host or a tool to the model, an envelope and an evaluation. */
class AttachmentTest {
  private static final RunId ID = RunId.of("r");
  private static final byte[] CHART = bytes(1, 70_000);
  private static final byte[] INVOICE = bytes(2, 150_000);

  record Ask(String what) {}

  /** For each request, the type and the digest of the bytes of each file. */
  private final List<List<String>> shown = new CopyOnWriteArrayList<>();

  private final Store store = Store.inMemory();
  private final Tool<Ask> chart =
      Tool.of(
          "chart",
          EffectKind.READ,
          Ask.class,
          (ask, call) ->
              Map.of(
                  "chart", call.attach("sales.png", "image/png", new ByteArrayInputStream(CHART))));

  @TempDir Path folder;
  private Writ writ;

  @AfterEach
  void close() {
    writ.close();
  }

  private static byte[] bytes(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  private static String seen(String type, byte[] bytes) {
    return type + " " + Json.from(Base64.getEncoder().encodeToString(bytes)).digest();
  }

  /** It calls its first tool once for each prompt, if it has one. */
  private Model model() {
    return ScriptedModel.of(
        "main",
        request -> {
          shown.add(
              request.messages().stream()
                  .flatMap(message -> message.attachments().stream())
                  .map(
                      file ->
                          seen(file.mediaType(), Base64.getDecoder().decode(request.base64(file))))
                  .toList());
          boolean calls =
              !request.tools().isEmpty()
                  && request.messages().get(request.messages().size() - 1).role()
                      == Message.Role.USER;
          return calls
              ? Message.assistant(
                  "",
                  List.of(
                      new RequestedCall("", request.tools().get(0).name(), "{\"what\": \"x\"}")))
              : Message.assistant("Done.", List.of());
        });
  }

  private Agent host(Agent agent) {
    writ = Writ.builder().store(store).register(agent).build();
    return agent;
  }

  private Attachment attach(String name, String type, byte[] bytes) {
    return writ.attach(name, type, new ByteArrayInputStream(bytes));
  }

  private Run record(Agent agent) {
    Attachment invoice = attach("invoice.pdf", "Application/PDF; version=1.7", INVOICE);
    Attachment sheet = attach("costs.csv", "text/csv", bytes(3, 10));
    return writ.start(agent, ID, Map.of("ask", "Pay it.", "files", List.of(invoice, sheet)))
        .await();
  }

  private Envelope envelopeOf(Run run) {
    run.export(folder.resolve("plain.writ"));
    return Envelope.read(folder.resolve("plain.writ"));
  }

  @Test
  void the_model_gets_the_bytes_and_the_journal_only_their_digests() throws IOException {
    Agent agent = host(Agent.named("clerk").model(model()).tools(chart));

    Run run = record(agent);

    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(shown)
        .containsExactly(
            List.of(seen("application/pdf", INVOICE)),
            List.of(seen("application/pdf", INVOICE), seen("image/png", CHART)));
    assertThat(run.artifacts()).extracting(Artifact::name).containsExactly("sales.png");
    assertThat(envelopeOf(run).replay(agent).differences()).isEmpty();
    assertThat(Files.size(folder.resolve("plain.writ"))).isLessThan(CHART.length);
  }

  @Test
  void a_result_that_names_another_customers_file_shows_and_opens_nothing() {
    AtomicReference<Attachment> foreign = new AtomicReference<>();
    List<ErrorCode> refusals = new ArrayList<>();
    Tool<Ask> page =
        Tool.of(
            "page",
            EffectKind.READ,
            Ask.class,
            (ask, call) -> {
              refusals.add(
                  catchThrowableOfType(
                          WritException.class, () -> call.openArtifact(foreign.get().artifact()))
                      .code());
              return foreign.get();
            });
    Agent agent = host(Agent.named("clerk").model(model()).tools(page));
    foreign.set(attach("passport.png", "image/png", CHART));

    Run run = writ.start(agent, ID, foreign.get().artifact()).await();

    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(refusals).containsExactly(ErrorCode.NOT_FOUND);
    assertThat(shown).containsExactly(List.of(), List.of());
  }

  @Test
  void a_session_keeps_its_files_over_a_deploy_and_outlives_one_that_is_missing() {
    Agent first = host(Agent.named("clerk").model(model()));
    Session chat = writ.session(first, ID);
    chat.send("1", attach("invoice.pdf", "application/pdf", INVOICE));
    chat.send("2", new Attachment("sha256:" + "0".repeat(64), "gone.png", "image/png", 5));
    assertThat(chat.await().failure().orElseThrow().code()).isEqualTo(ErrorCode.NOT_FOUND);
    writ.close();

    chat = session(host(first.tools(chart)));
    chat.send("3", "And the chart?");

    assertThat(chat.await().failure()).isEmpty();
    assertThat(chat.runs()).hasSize(2);
    assertThat(shown)
        .last()
        .isEqualTo(List.of(seen("application/pdf", INVOICE), seen("image/png", CHART)));
  }

  private Session session(Agent agent) {
    return writ.session(agent, ID);
  }

  @Test
  void files_count_towards_the_window_so_that_old_ones_are_compacted_away() {
    Session chat = session(host(Agent.named("clerk").model(model().contextWindow(20_000))));
    for (int i = 0; i < 20; i++) {
      chat.send("m" + i, attach("photo.png", "image/png", bytes(i, 1000)));
    }

    assertThat(chat.await().failure()).isEmpty();
    assertThat(shown).allSatisfy(files -> assertThat(files).hasSizeLessThan(8));
    assertThat(shown.get(shown.size() - 1)).contains(seen("image/png", bytes(19, 1000)));
  }

  @Test
  void a_file_that_is_larger_than_it_says_is_refused_by_name() {
    Agent agent = host(Agent.named("clerk").model(model()));
    String digest = attach("a", "application/pdf", new byte[24_000_001]).artifact();

    Run run =
        writ.start(agent, ID, new Attachment(digest, "atlas.pdf", "application/pdf", 1)).await();

    assertThat(run.failure().orElseThrow().code()).isEqualTo(ErrorCode.CONTEXT_OVERFLOW);
    assertThat(run.failure().orElseThrow().message()).contains("atlas.pdf");
    assertThat(shown).isEmpty();
  }

  @Test
  void a_picture_goes_under_the_type_of_its_bytes() {
    Agent agent = host(Agent.named("clerk").model(model()));
    byte[] gif = "GIF89a and so on, and on".getBytes(StandardCharsets.US_ASCII);

    writ.start(agent, ID, attach("photo.jpg", "image/jpg", gif)).await();

    assertThat(shown).containsExactly(List.of(seen("image/gif", gif)));
    assertThatThrownBy(() -> attach("photo.jpg", "jpg", gif))
        .hasMessageContainingAll("photo.jpg", "image/png");
  }

  @Test
  void an_envelope_carries_artifacts_and_notices_a_change_to_them() throws IOException {
    Run run = record(host(Agent.named("clerk").model(model()).tools(chart)));
    String invoice = attach("a", "application/pdf", INVOICE).artifact();
    Path file = folder.resolve("whole.writ");

    envelopeOf(run).withArtifacts(writ).export(file);

    assertThat(Envelope.read(file).artifact(invoice)).hasBinaryContent(INVOICE);
    assertThat(Envelope.read(file).artifact(run.artifacts().get(0).digest()))
        .hasBinaryContent(CHART);
    assertThatThrownBy(() -> envelopeOf(run).artifact(invoice))
        .hasMessageContaining("Export it with its artifacts");
    List<String> lines = new ArrayList<>(Files.readAllLines(file));
    lines.remove(
        lines.stream()
            .filter(line -> line.startsWith("{\"artifact\":\"" + invoice))
            .findFirst()
            .orElseThrow());
    Files.write(file, lines);
    assertThatThrownBy(() -> Envelope.read(file)).hasMessageContainingAll(invoice, "were changed");
  }

  @Test
  void an_evaluation_shows_the_new_model_the_same_files_or_says_that_it_lacks_them() {
    Agent agent = host(Agent.named("clerk").model(model()).tools(chart));
    envelopeOf(record(agent)).withArtifacts(writ).export(folder.resolve("whole.writ"));
    List<List<String>> recorded = List.copyOf(shown);

    for (Eval eval :
        List.of(
            Eval.of(agent).envelopes(folder.resolve("whole.writ")),
            Eval.of(agent).runs(writ, RunQuery.all()))) {
      shown.clear();
      assertThat(eval.run().trials().get(0).outcome()).isEqualTo(Trial.Outcome.SAME);
      assertThat(shown).isEqualTo(recorded);
    }
    Trial without = Eval.of(agent).envelopes(folder.resolve("plain.writ")).run().trials().get(0);
    assertThat(without.outcome()).isEqualTo(Trial.Outcome.INCONCLUSIVE);
    assertThat(without.toJson().toString()).contains("Export it with its artifacts");
  }

  @Test
  void a_model_is_told_of_a_results_file_that_has_no_room() {
    Tool<Ask> scan =
        Tool.of(
            "scan",
            EffectKind.READ,
            Ask.class,
            (ask, call) ->
                call.attach(
                    "atlas.pdf", "application/pdf", new ByteArrayInputStream(bytes(4, 3_000_000))));
    Model model =
        ScriptedModel.of(
            "main",
            request ->
                request.messages().size() > 1 || request.isCompaction()
                    ? Message.assistant(
                        request.isCompaction() ? "Scanned." : request.messages().get(1).text(),
                        List.of())
                    : Message.assistant(
                        "", List.of(new RequestedCall("", "scan", "{\"what\": \"x\"}"))));
    Agent agent = host(Agent.named("clerk").model(model.contextWindow(12_000)).tools(scan));

    assertThat(writ.start(agent, ID, "Scan it.").await().result(String.class))
        .contains("no room", "atlas.pdf");
  }

  @Test
  void a_run_that_continues_another_can_open_its_files_of_any_format() {
    AtomicReference<Attachment> sheet = new AtomicReference<>();
    Tool<Ask> size =
        Tool.of(
            "size",
            EffectKind.READ,
            Ask.class,
            (ask, call) -> call.openArtifact(sheet.get().artifact()).readAllBytes().length);
    Agent agent = host(Agent.named("clerk").model(model()).tools(size));
    sheet.set(attach("costs.csv", "text/csv", bytes(3, 10)));
    Run first = writ.start(agent, ID, sheet.get()).await();

    Run second =
        writ.start(RunRequest.of(agent, RunId.of("r2"), "Again.").continuing(first)).await();

    assertThat(second.effects().get(1).output()).contains(Json.from(10));
  }
}
