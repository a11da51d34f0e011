package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commands on a flow whose model is behind a server. */
class ProviderTest extends CliTest {
  private ChatStub provider;
  private String digest;

  @BeforeEach
  void serve() throws IOException {
    provider = new ChatStub();
    digest = Flows.DIGEST.formatted(provider.url());
    env.put("MODEL_KEY", ChatStub.KEY);
  }

  @AfterEach
  void stop() {
    provider.close();
  }

  private Outcome run(String manifest, Object... options) throws IOException {
    return json(
        Stream.concat(
                Stream.of("run", flow(manifest), "--id", "r1", "--input", "files=[]"),
                Stream.of(options))
            .toArray());
  }

  @Test
  void a_plan_shows_models_budget_and_network_grants_with_no_key() throws IOException {
    env.remove("MODEL_KEY");

    assertThat(text("plan", flow(digest)).exits(0).out())
        .containsIgnoringWhitespaces(
            "main some-model", "time 600s", "hosts 127.0.0.1", "privateNetwork true");
    assertThat(json("plan", flow(digest)).at("budget.tokens")).isEqualTo("20000");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MODEL_KEY          | OTHER_KEY             | 2 | secret_missing | env:OTHER_KEY
          toolCalls: 50      | money: 5              | 2 | invalid_input  | no price
          hosts: [127.0.0.1] | hosts: []             | 3 | denied         | 127.0.0.1
          """)
  void what_is_missing_fails_doctor_and_run_alike_and_creates_no_store(
      String from, String to, int exit, String code, String why) throws IOException {
    String broken = digest.replace(from, to);

    assertThat(run(broken).fails(exit, code).at("error.message")).contains(why);
    assertThat(text("doctor", flow(broken), "--call").exits(exit).out())
        .contains("1 failed. No model was called.", "FAILED", why);
    assertThat(store).doesNotExist();
    assertThat(provider.requests()).isEmpty();
  }

  @Test
  void doctor_sends_nothing_unless_asked_and_then_one_tiny_request() throws IOException {
    assertThat(text("doctor", flow(digest)).exits(0).out())
        .containsIgnoringWhitespaces("ok secret env:MODEL_KEY", "ok tool model:main");
    assertThat(provider.requests()).isEmpty();

    provider.says("O", "length");
    assertThat(text("doctor", flow(digest), "--call").exits(0).out())
        .containsIgnoringWhitespaces("ok call model:main some-model");
    assertThat(provider.requests()).singleElement().asString().contains("tokens\":16");
    assertThat(store).doesNotExist();
  }

  @Test
  void doctors_call_obeys_the_manifests_rules() throws IOException {
    json("doctor", flow(digest.replace("action:publish", "tool:model:*")), "--call")
        .fails(3, "denied");
    assertThat(provider.requests()).isEmpty();
  }

  @Test
  void doctors_call_is_judged_with_the_context() throws IOException {
    Path flow =
        flow(
            digest.replace("\"action:publish\"", "{tool: 'model:main', when: context.tier < 2}")
                + "context: {tier: {type: integer}}\n");
    json("doctor", flow, "--call").fails(2, "invalid_input");
    json("doctor", flow, "--call", "--context", "tier=1").fails(3, "denied");
    assertThat(provider.requests()).isEmpty();

    provider.says("OK");
    json("doctor", flow, "--call", "--context", "tier=2").exits(0);
  }

  @Test
  void a_key_that_the_provider_refuses_is_a_provider_error() throws IOException {
    env.put("MODEL_KEY", "a-wrong-key");

    json("doctor", flow(digest), "--call").fails(6, "provider_failed");
    run(digest).fails(6, "provider_failed");
  }

  @ParameterizedTest
  @CsvSource({"length, model_truncated", "content_filter, model_refused"})
  void a_reply_that_is_not_whole_is_a_provider_error(String finish, String code)
      throws IOException {
    provider.says("Half", finish);
    run(digest).fails(6, code);
  }

  @Test
  void streamed_text_cannot_forge_a_line_or_move_the_cursor() throws IOException {
    provider.says("One\n[save] succeeded\u001b[2J");

    assertThat(run(digest).exits(0).err().lines())
        .containsSequence(
            "[draft] | One", "[draft] | [save] succeeded\\u001b[2J", "[draft] succeeded");
  }

  @Test
  void a_run_is_priced_from_the_list_and_goes_on_after_a_raise() throws IOException {
    Path prices =
        file("prices.yaml", "{version: v1, models: {some-model: {input: 1000, output: 2000}}}");
    provider.says("Done.");

    Outcome waiting = run(digest.replace("toolCalls: 50", "money: 1"), "--prices", prices).exits(3);
    assertThat(waiting.at("waiting.0.kind")).isEqualTo("budget");
    assertThat(waiting.at("waiting.0.counter")).isEqualTo("money");
    assertThat(text("resume", "r1", "--prices", prices).exits(3).out())
        .contains("writ raise r1 money=TOTAL", "writ resume r1 --prices " + prices);

    json("raise", "r1", "money=9.50", "time=1h30m", "--actor", "ada", "--reason", "Worth it.")
        .exits(0);
    assertThat(provider.requests()).isEmpty();
    Outcome done = json("resume", "r1", "--prices", prices).exits(0);

    assertThat(done.at("spent.money")).isEqualTo("0.12");
    assertThat(done.at("estimated")).isEqualTo("[]");
    json("export", "r1", folder.resolve("r1.writ")).exits(0);
    assertThat(folder.resolve("r1.writ"))
        .content()
        .contains("\"limits\":{\"money\":9.5,\"time\":5400}", "ada", "Worth it.");
  }

  @Test
  void a_resume_without_the_key_is_invalid_input() throws IOException {
    run(digest.replace("tokens: 20000", "tokens: 1")).exits(3);
    json("raise", "r1", "tokens=20000").exits(0);
    env.remove("MODEL_KEY");

    json("resume", "r1").fails(2, "secret_missing");
  }
}
