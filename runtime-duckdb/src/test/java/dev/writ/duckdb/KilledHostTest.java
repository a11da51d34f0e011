package dev.writ.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.json.Json;
import dev.writ.run.Effect;
import dev.writ.run.Event;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Kills real JVMs in the middle of their runs, and finishes those runs in this one. */
@Tag("slow")
class KilledHostTest {
  @TempDir Path folder;

  private static Writ reopen(ThreeWrites writes, Tool<?> tool) {
    return Writ.builder().store(writes.openStore()).register(tool).build();
  }

  private RunId killAt(String point) throws IOException {
    DoomedHost.killAt(folder, EffectKind.ONCE, List.of(point));
    return RunId.of(point);
  }

  @ParameterizedTest
  @EnumSource(names = {"ONCE", "KEYED"})
  void no_write_repeats_after_a_kill_at_any_append_or_dispatch(EffectKind kind) throws IOException {
    ThreeWrites writes = new ThreeWrites(folder, kind);
    List<String> heard = DoomedHost.killAt(folder, kind, CrashPoints.all());

    try (Writ writ = reopen(writes, writes.tool())) {
      for (String point : CrashPoints.all()) {
        writes.assertWhole(writes.finish(writ, RunId.of(point)), heard);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"ONCE, 3", "ONCE, 65", "KEYED, 43"})
  void no_write_repeats_after_a_kill_at_full_speed(EffectKind kind, int events) throws IOException {
    ThreeWrites writes = new ThreeWrites(folder, kind);
    List<String> heard = DoomedHost.killAfterEvents(folder, kind, events);

    try (Writ writ = reopen(writes, writes.tool())) {
      // Runs go one at a time, so the last of these is the one that the kill caught.
      for (int i = 0; i <= heard.size() / ThreeWrites.EVENTS; i++) {
        writes.assertWhole(writes.finish(writ, RunId.of("r" + i)), heard);
      }
    }
  }

  @Test
  void a_write_that_committed_just_before_the_kill_waits_in_doubt_for_its_receipt()
      throws IOException {
    ThreeWrites writes = new ThreeWrites(folder, EffectKind.ONCE);
    RunId id = killAt("after-write-a");

    try (Writ writ = reopen(writes, writes.tool())) {
      Run run = writ.run(id).await();
      assertThat(run.status()).isEqualTo(RunStatus.WAITING);
      assertThat(run.doubts()).extracting(Wait::step).containsExactly("a");
      assertThat(writes.rows(id)).hasSize(1);

      run =
          writ.reconcile(run.doubts().get(0).id(), Reconciliation.applied("by-hand"), "ops", "")
              .await();

      assertThat(run.outputs().get("receipts"))
          .isEqualTo(Json.from(List.of("by-hand", "row-2", "row-3")));
      assertThat(writes.rows(id)).extracting(ThreeWrites.Row::step).isEqualTo(ThreeWrites.STEPS);
    }
  }

  @Test
  void a_look_up_that_finds_nothing_is_believed_once_the_sender_is_dead() throws IOException {
    ThreeWrites writes = new ThreeWrites(folder, EffectKind.ONCE);
    RunId id = killAt("before-write-b");
    Tool<?> tool =
        writes
            .tool()
            .settleTime(Duration.ZERO)
            .lookUp((payment, call) -> Optional.of(writes.finding(id, call.idempotencyKey())));

    try (Writ writ = reopen(writes, tool)) {
      Run run = writ.run(id).await();

      writes.assertWhole(run, List.of());
      assertThat(run.effects()).extracting(Effect::dispatches).containsExactly(1, 2, 1);
      assertThat(run.events())
          .filteredOn(event -> event.type().equals("effect.reconciled"))
          .extracting(event -> event.data().get("outcome").asText())
          .containsExactly("not_applied");
    }
  }

  @Test
  void a_kill_just_after_step_two_resumes_at_step_three_with_step_twos_output() throws IOException {
    ThreeWrites writes = new ThreeWrites(folder, EffectKind.ONCE);
    RunId id = killAt("after-event-11");
    assertThat(writes.rows(id)).hasSize(2);
    List<String> sent = new CopyOnWriteArrayList<>();
    Tool<?> tool =
        writes.tool(
            (payment, call) -> {
              sent.add(call.step() + " after " + payment.after());
              return writes.pay(payment, call);
            });

    try (Writ writ = reopen(writes, tool)) {
      Run run = writes.finish(writ, id);

      Event eleventh = run.events().get(10);
      assertThat(eleventh.type() + " " + eleventh.step().orElseThrow())
          .isEqualTo("step.succeeded b");
      assertThat(sent).containsExactly("c after row-2");
      writes.assertWhole(run, List.of());
    }
  }
}
