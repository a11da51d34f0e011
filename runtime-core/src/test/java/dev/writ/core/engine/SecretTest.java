package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import dev.writ.policy.Authority;
import dev.writ.policy.Policy;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretTest extends EngineFixture {
  private static final Secret KEY = Secret.env("KEY");
  private static final String VALUE = "made-up/välue \"7\"";
  private static final Flow USE =
      flow("steps: [{id: a, uses: use}]\noutputs: {got: '${{ steps.a.output }}'}");

  private final Map<String, String> environment =
      new ConcurrentHashMap<>(Map.of("KEY", VALUE, "OTHER", "another-value"));
  private final Component variables =
      registry ->
          registry.provide(
              SecretSource.class,
              new SecretSource() {
                @Override
                public String name() {
                  return "env";
                }

                @Override
                public Optional<String> resolve(Secret secret, Authority authority) {
                  return Optional.ofNullable(environment.get(secret.name().asText()));
                }
              });

  private static Tool<JsonValue> use(Tool.Handler<JsonValue, ?> handler) {
    return Tool.once("use", JsonValue.class, handler).secrets(KEY);
  }

  private void assertNowhere(Run run, String part) throws IOException {
    run.export(folder.resolve("run.writ"));
    assertThat(Files.readString(folder.resolve("run.writ")))
        .doesNotContain(part)
        .contains(Secret.MASK);
    assertThat(store.journal().read(Tenant.DEFAULT, run.id()))
        .noneMatch(entry -> entry.body().contains(part));
  }

  @Test
  void a_secret_in_the_cause_of_an_exception_is_recorded_nowhere() throws IOException {
    Run run =
        run(
            open(
                variables,
                use(
                    (input, call) -> {
                      throw new IllegalStateException(
                          "Login failed", new IOException("Bad key " + call.secret(KEY)));
                    })),
            USE);

    assertThat(run.doubts().get(0).reason()).contains("Bad key " + Secret.MASK);
    assertNowhere(run, "made-up");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {VALUE, "correct horse", "48151623", "x9", "line one\nline two", ".*[a-z]+$"})
  void a_secret_of_any_shape_is_masked_however_it_is_echoed(String value) {
    environment.put("KEY", value);
    Tool<?> echo =
        use(
            (input, call) ->
                List.of(
                    "key=" + call.secret(KEY) + ";",
                    Json.from(value).toString(),
                    URLEncoder.encode(value, StandardCharsets.UTF_8),
                    "box99"));

    Run run = run(open(variables, echo), USE);

    assertThat(run.outputs().get("got"))
        .isEqualTo(
            Json.from(
                List.of(
                    "key=" + Secret.MASK + ";", '"' + Secret.MASK + '"', Secret.MASK, "box99")));
    environment.clear();
    assertReplays(run, echo);
  }

  @Test
  void a_secret_is_masked_wherever_a_stream_splits_it() {
    String text = "The key is " + VALUE + ", made-up as it is. made";
    StringBuffer heard = new StringBuffer();
    Writ writ =
        open(
            builder ->
                builder
                    .progressListener(progress -> heard.append(progress.text()))
                    .register(
                        variables,
                        use(
                            (input, call) -> {
                              text.chars().forEach(c -> call.progress(String.valueOf((char) c)));
                              return null;
                            })));

    run(writ, USE);

    assertThat(heard).hasToString(text.replace(VALUE, Secret.MASK));
  }

  @Test
  void a_tool_that_merely_comes_across_a_secret_has_it_masked_and_it_cannot_be_written_back()
      throws IOException {
    Tool<JsonValue> read =
        Tool.of(
            "read",
            EffectKind.READ,
            JsonValue.class,
            (input, call) -> {
              call.artifact(
                  "dump",
                  new ByteArrayInputStream(
                      (" ".repeat(65_530) + VALUE).getBytes(StandardCharsets.UTF_8)));
              return "KEY=" + VALUE;
            });
    Writ writ = open(variables, read, use((input, call) -> ledger.keys.add("written")));

    Run run =
        run(
            writ,
            flow(
                "steps: [{id: a, uses: read}, {id: b, needs: [a], uses: use, with: '${{ steps.a.output }}'}]"));

    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED).contains("would corrupt");
    assertThat(ledger.keys).isEmpty();
    assertNowhere(run, "made-up");
    try (InputStream bytes = writ.artifact(run.artifacts().get(0).digest())) {
      assertThat(bytes).hasContent(" ".repeat(65_530) + Secret.MASK);
    }
  }

  @Test
  void a_model_never_gets_a_secret_from_a_tool() {
    Script model =
        new Script(Script.calls(new RequestedCall("1", "leak", "{}")), Script.says("Done"));
    model.secrets = List.of(KEY);
    Agent agent = model.agent(Tool.read("leak", JsonValue.class, input -> VALUE));

    assertSucceeded(open(variables, agent).start(agent, ID, "Help").await());
    assertThat(model.lastResults()).extracting(Message::text).containsExactly(Secret.MASK);
  }

  @Test
  void a_missing_secret_fails_before_a_run_exists_and_blocks_a_resume() {
    Tool<?> tool = use((input, call) -> call.secret(KEY).length()).askWhen(input -> true);
    String wait = onlyWait(run(open(variables, tool), USE));
    environment.remove("KEY");
    Writ writ = reopen(variables, tool);

    assertRefused(ErrorCode.SECRET_MISSING, () -> writ.start(USE, RunId.of("r2"), Map.of()))
        .contains("env:KEY");
    assertThat(writ.check(RunRequest.of(USE, ID)))
        .singleElement()
        .matches(check -> check.subject().equals("secret env:KEY") && check.failure().isPresent());
    assertThat(writ.list(RunQuery.all())).hasSize(1);
    assertSucceeded(writ.start(RunRequest.of(USE, RunId.of("dry")).mode(RunMode.DRY_RUN)).await());
    assertEnded(writ.approve(wait, "lead").await(), RunStatus.BLOCKED, ErrorCode.SECRET_MISSING);

    environment.put("KEY", "rotated");
    assertThat(writ.resume(ID).await().outputs().get("got").asLong()).isEqualTo(7);
  }

  @Test
  void only_the_manifest_can_name_a_secret_and_data_cannot() {
    Tool<JsonValue> send =
        Tool.once(
                "send",
                JsonValue.class,
                (input, call) -> call.secret(Secret.fromJson(input)).length())
            .secrets(
                with -> with instanceof JsonObject ? List.of(Secret.fromJson(with)) : List.of());

    Run run =
        open(variables, send)
            .start(
                flow(
                    """
        inputs: {data: {}}
        steps:
          - {id: a, uses: send, with: {env: OTHER}}
          - {id: b, needs: [a], uses: send, with: "${{ inputs.data }}"}
        """),
                ID,
                Map.of("data", Secret.env("OTHER")))
            .await();

    assertThat(run.steps().get(0).output()).contains(Json.from(13));
    assertEnded(run, RunStatus.FAILED, ErrorCode.DENIED).contains("Step b", "not declared");
  }

  @Test
  void files_need_a_grant_and_variables_do_once_the_ceiling_lists_any() throws IOException {
    Files.writeString(folder.resolve("key.txt"), "\r\nfrom-a-file \r\n \r\n");
    Secret file = Secret.file("key.txt");
    Tool<?> tool = use((input, call) -> call.secret(file).length()).secrets(file);
    Flow granted = flow("policy: {secrets: ['file:key.txt']}\nsteps: [{id: a, uses: use}]");
    Writ writ = open(variables, tool);

    assertRefused(ErrorCode.DENIED, () -> writ.start(RunRequest.of(USE, ID).workspace(folder)))
        .contains("file:key.txt");
    assertThat(
            writ.start(RunRequest.of(granted, ID).workspace(folder))
                .await()
                .steps()
                .get(0)
                .output())
        .contains(Json.from(11));
    Writ strict =
        open(
            builder ->
                builder
                    .register(variables, tool)
                    .policy(Policy.parse("secrets: ['file:key.txt', 'env:OTHER']")));
    assertRefused(
            ErrorCode.DENIED,
            () -> strict.start(RunRequest.of(granted, RunId.of("r2")).workspace(folder)))
        .contains("env:KEY");
  }

  @Test
  void an_input_that_holds_a_secrets_value_is_refused() {
    Writ writ = open(variables, use((input, call) -> null));

    assertRefused(
            ErrorCode.INVALID_INPUT,
            () ->
                writ.start(
                    flow("inputs: {note: {}}\nsteps: [{id: a, uses: use}]"),
                    ID,
                    Map.of("note", "Use " + VALUE)))
        .contains("inputs.note")
        .doesNotContain("made-up");
  }

  @Test
  void a_pasted_reconciliation_or_signal_is_masked() throws IOException {
    Tool<?> tool =
        use(
            (input, call) -> {
              throw new IOException("Reset");
            });
    run(open(variables, tool), flow("steps: [{id: a, uses: use}, {id: b, uses: signal}]"));
    Writ writ = reopen(variables, tool);

    writ.reconcile("r1", Reconciliation.applied(Map.of("key", VALUE)), "ops", "It says " + VALUE);

    assertNowhere(writ.signal("r1", VALUE, "ops", VALUE).await(), "made-up");
  }

  @Test
  void the_real_environment_is_the_default_source() {
    Secret path = Secret.env("PATH");

    Run run =
        run(
            open(
                Tool.once("use", JsonValue.class, (input, call) -> call.secret(path).length())
                    .secrets(path)),
            USE);

    assertThat(run.outputs().get("got").asLong()).isEqualTo(System.getenv("PATH").length());
  }
}
