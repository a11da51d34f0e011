package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class RecoveryTest extends CliTest {
  private static final String SAGA = "onFailure: compensate\n" + Flows.ORDER;

  private void failToShip() throws IOException {
    json("run", flow(Flows.ORDER), "--id", "r1").fails(4, "not_found");
  }

  private List<String> ledger() throws IOException {
    return Files.readAllLines(folder.resolve("ledger"));
  }

  @Test
  void a_failed_run_suggests_a_retry_which_reuses_the_payment() throws IOException {
    assertThat(text("run", flow(Flows.ORDER), "--id", "r1").exits(4).out())
        .endsWith("To try again: writ retry r1\n");
    file("post", "By post");

    Outcome retry = json("retry", "r1", "--id", "r2", "--actor", "ada", "--reason", "Open again.");

    assertThat(retry.exits(0).at("source")).isEqualTo("r1");
    assertThat(retry.at("derivation")).isEqualTo("retry");
    assertThat(retry.err()).contains("[ship] succeeded");
    assertThat(ledger()).containsExactly("paid");
    Outcome shown = json("show", "r2");
    assertThat(shown.at("steps.0.reused")).isEqualTo("true");
    assertThat(shown.at("steps.1.attempts")).isEqualTo("1");
    assertThat(text("resume", "r1").exits(4).out())
        .contains("successor  r2")
        .doesNotContain("writ retry", "Run r2");
    assertThat(json("export", "r1", folder.resolve("r1.writ")).at("successors.0")).isEqualTo("r2");
    assertThat(folder.resolve("r1.writ")).content().contains("\"ada\"", "Open again.");
  }

  @Test
  void a_preview_gives_reasons_and_changes_nothing() throws IOException {
    failToShip();

    assertThat(text("retry", "r1", "--plan").exits(0).out())
        .containsIgnoringWhitespaces("pay reuse It succeeded", "ship execute");
    assertThat(json("retry", "r1", "--plan", "--from", "pay").at("items.0.reason"))
        .contains("chosen");
    json("retry", "r1", "--plan", "--from", "pya").fails(2, "invalid_input");

    assertThat(json("show", "r1").at("successors")).isEqualTo("[]");
    assertThat(json("runs").json().get("runs").asList()).hasSize(1);
  }

  @Test
  void a_repair_that_would_pay_again_is_refused() throws IOException {
    failToShip();
    Path changed = flow(Flows.ORDER.replace("echo paid", "echo more"));

    assertThat(json("repair", "r1", "--flow", changed, "--plan").exits(3).at("blocked"))
        .isEqualTo("true");
    json("repair", "r1", "--flow", changed).fails(3, "derivation_blocked");
    assertThat(ledger()).containsExactly("paid");
  }

  @Test
  void a_repair_and_a_fork_read_inputs_by_their_schemas_and_keep_the_others() throws IOException {
    json("run", flow(Flows.ORDER), "--id", "r1", "--input", "boxes=3").exits(4);
    file("12", "Twelve");
    file("13", "Thirteen");

    Outcome repair =
        json("repair", "r1", "--flow", flow(Flows.ORDER), "--input", "carrier=12").exits(0);
    Outcome fork = json("fork", "r1", "--from", "ship", "--input", "carrier=13").exits(0);

    assertThat(repair.at("outputs")).isEqualTo("{\"boxes\":3,\"label\":\"Twelve\"}");
    assertThat(fork.at("outputs")).isEqualTo("{\"boxes\":3,\"label\":\"Thirteen\"}");
    assertThat(ledger()).containsExactly("paid");
    json("fork", "r1", "--input", "boxes=1.5").fails(2, "invalid_input");
    json("fork", "r1", "--input", "boxs=1").fails(2, "invalid_input");
  }

  @Test
  void a_fork_writes_again_under_the_ceiling_that_it_is_given() throws IOException {
    failToShip();
    Path asking =
        file("policy.yaml", "{commands: [sh], files: {read: [.]}, ask: ['tool:process.run']}");

    assertThat(json("fork", "r1", "--policy", asking).exits(3).at("waiting.0.step"))
        .isEqualTo("pay");
    json("fork", "r1").exits(4);
    assertThat(ledger()).containsExactly("paid", "paid");
  }

  @Test
  void a_compensation_undoes_the_payment_once() throws IOException {
    failToShip();

    assertThat(json("compensate", "r1").exits(0).at("source")).isEqualTo("r1");
    json("compensate", "r1").fails(3, "derivation_blocked");
    assertThat(ledger()).containsExactly("paid", "refunded");
  }

  @Test
  void a_run_that_compensates_itself_is_awaited_and_still_fails() throws IOException {
    Outcome outcome = json("run", flow(SAGA)).fails(4, "not_found");

    assertThat(outcome.at("compensation.status")).isEqualTo("succeeded");
    assertThat(outcome.at("compensation.run")).isEqualTo(outcome.at("successors.0"));
    assertThat(ledger()).containsExactly("paid", "refunded");
  }

  @Test
  void a_failed_compensation_suggests_compensating_its_source_again() throws IOException {
    Path flow = flow(SAGA.replace("echo refunded >> ledger", "exit 1"));

    assertThat(text("run", flow, "--id", "r1").exits(4).out())
        .containsSubsequence("Run r1 of order: failed", "Run r1-compensate-", "failed")
        .endsWith("To try again: writ compensate r1\n");
  }

  @Test
  @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void ctrl_c_cancels_the_compensation() throws Exception {
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    Path flow = flow(SAGA.replace("echo refunded >> ledger", "echo up > pipe; read line < pipe"));
    CompletableFuture<Outcome> running = CompletableFuture.supplyAsync(() -> json("run", flow));
    assertThat(Files.readAllLines(pipe)).containsExactly("up");

    // The hook's own terminal has reported, so that it does not wait for the command's.
    Terminal hook =
        new Terminal(
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            OutputStream.nullOutputStream(),
            true);
    hook.report(new Report(Exit.CANCELLED, JsonObject.EMPTY, new Page()));
    interrupt.pressCtrlC();
    interrupt.raise(hook);

    assertThat(running.get().exits(4).at("compensation.status")).isEqualTo("cancelled");
  }
}
