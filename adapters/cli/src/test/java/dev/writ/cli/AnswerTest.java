package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.run.RunId;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class AnswerTest extends CliTest {
  private String waitOf(String manifest) throws IOException {
    return json("run", flow(manifest), "--id", "r1").exits(3).at("waiting.0.id");
  }

  private String history() {
    try (Writ host = Writ.builder().store(DuckDbStore.open(store)).autoResume(false).build()) {
      return host.run(RunId.of("r1")).events().stream()
          .map(event -> event.data().toString())
          .collect(Collectors.joining());
    }
  }

  @Test
  void a_waiting_run_shows_the_call_and_what_to_type() throws IOException {
    Outcome waiting = json("run", flow(Flows.PAY), "--id", "r1", "--tenant", "acme").exits(3);
    assertThat(waiting.json().get("waiting").asList().get(0).asObject().members())
        .containsOnlyKeys("id", "kind", "step", "tool", "input", "reason", "expires");
    assertThat(text("resume", "r1", "--tenant", "acme", "--store", store).exits(3).out())
        .contains(
            "echo paid >> ledger",
            "writ approve " + waiting.at("waiting.0.id") + " --tenant acme --store " + store,
            "writ resume r1");
  }

  @Test
  void an_approval_is_recorded_and_only_resume_acts_on_it() throws IOException {
    String id = waitOf(Flows.PAY);
    assertThat(text("approve", id, "--actor", "ada", "--reason", "checked twice").exits(0).out())
        .contains("Next: writ resume r1");
    json("approve", id).exits(0);
    assertThat(folder.resolve("ledger")).doesNotExist();

    json("resume", "r1").exits(0);
    assertThat(folder.resolve("ledger")).hasContent("paid");
    assertThat(history()).contains("\"ada\"", "checked twice");
  }

  @Test
  void a_denial_fails_the_call_and_cannot_be_taken_back() throws IOException {
    String id = waitOf(Flows.PAY);
    json("deny", id).exits(0);
    json("approve", id).fails(3, "wait_closed");
    json("resume", "r1").fails(4, "approval_denied");
    assertThat(history()).contains("\"" + System.getProperty("user.name") + "\"");
  }

  @Test
  void an_ambiguous_answer_is_refused_with_the_choices() throws IOException {
    Path flow =
        flow(
            Flows.PAY
                + "  - {id: tip, uses: process.run, with: {command: [sh]}}\nconcurrency: 2\n");
    Outcome waiting = json("run", flow, "--id", "r1").exits(3);
    assertThat(json("approve", "r1").fails(3, "ambiguous_wait").at("error.message"))
        .contains(waiting.at("waiting.0.id"), waiting.at("waiting.1.id"));
  }

  @Test
  void a_late_approval_is_refused() {
    Clock past = Clock.fixed(Instant.parse("2020-01-01T00:00:00Z"), ZoneOffset.UTC);
    Policy asking =
        Policy.builder()
            .ask("tool:process.run", "true", Duration.ofHours(1))
            .grant(Grant.COMMANDS, "sh")
            .build();
    try (Writ host =
        Writ.builder()
            .store(DuckDbStore.open(store))
            .register(Host.TOOLS)
            .policy(asking)
            .clock(past)
            .build()) {
      host.start(RunRequest.of(Flow.parse(Flows.DOUBT), RunId.of("r1")).workspace(folder)).await();
    }
    Outcome shown = json("show", "r1");
    assertThat(shown.at("waiting.0.expires")).isEqualTo("2020-01-01T01:00:00Z");
    json("approve", shown.at("waiting.0.id")).fails(3, "approval_expired");
  }

  @Test
  void a_ceiling_given_to_resume_applies_to_an_approved_call() throws IOException {
    json("approve", waitOf(Flows.PAY)).exits(0);
    json("resume", "r1", "--policy", file("policy.yaml", "commands: []")).fails(4, "denied");
    assertThat(folder.resolve("ledger")).doesNotExist();
  }

  @Test
  void a_cancel_voids_approvals() throws IOException {
    String id = waitOf(Flows.PAY);
    assertThat(json("cancel", "r1", "--reason", "not needed").exits(0).at("status"))
        .isEqualTo("cancelled");
    json("approve", id).fails(3, "wait_closed");
    json("resume", "r1").exits(130);
    assertThat(history()).contains("not needed");
  }

  @Test
  void a_finished_run_cannot_be_cancelled() throws IOException {
    json("run", flow(Flows.ECHO), "--id", "r1");
    assertThat(json("cancel", "r1").exits(3).at("status")).isEqualTo("succeeded");
  }

  @Test
  void a_write_reconciled_as_applied_is_not_repeated() throws IOException {
    String id = waitOf(Flows.DOUBT);
    assertThat(text("resume", "r1").exits(3).out())
        .contains("writ reconcile " + id + " applied --result '{", "not-applied");
    json("reconcile", id, "applied", "--result", "{").fails(2, "invalid_json");
    json("reconcile", id, "applied", "--result", "{}").fails(2, "invalid_output");
    json(
            "reconcile",
            id,
            "applied",
            "--result",
            "{\"exitCode\": 0, \"stdout\": \"ok\", \"stderr\": \"\"}")
        .exits(0);

    assertThat(json("resume", "r1").exits(0).at("outputs.receipt")).isEqualTo("ok");
    assertThat(folder.resolve("ledger")).hasContent("paid");
  }

  @Test
  void a_write_reconciled_as_not_applied_goes_out_again_and_a_compensated_one_fails()
      throws IOException {
    json("reconcile", waitOf(Flows.DOUBT), "not-applied").exits(0);
    String again = json("resume", "r1").exits(3).at("waiting.0.id");
    assertThat(folder.resolve("ledger")).hasContent("paid\npaid");

    json("reconcile", again, "compensated").exits(0);
    json("resume", "r1").fails(4, "compensated");
  }

  @Test
  void one_approval_sent_twice_never_approves_the_next_call() throws IOException {
    String first = waitOf(Flows.PAY_TWICE);
    json("approve", "r1").exits(0);
    String second = json("resume", "r1").exits(3).at("waiting.0.id");

    assertThat(json("approve", "r1").fails(3, "ambiguous_wait").at("error.message"))
        .contains(second);
    json("deny", "r1").fails(3, "ambiguous_wait");
    json("approve", first).exits(0);

    assertThat(json("resume", "r1").exits(3).at("waiting.0.id")).isEqualTo(second);
    assertThat(folder.resolve("ledger")).hasContent("paid");
  }

  @Test
  void a_denial_records_its_message_for_the_model_apart_from_its_reason() throws IOException {
    json("deny", waitOf(Flows.PAY), "--reason", "Fraud.", "--message", "Ask in the shop.").exits(0);

    assertThat(history())
        .contains(
            "\"reason\":\"Fraud.\"",
            "\"told\":\"The call was refused, and was not made. Ask in the shop.\"");
  }
}
