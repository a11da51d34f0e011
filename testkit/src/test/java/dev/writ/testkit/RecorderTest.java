package dev.writ.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.run.Approver;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecorderTest {
  @Test
  void a_recording_holds_its_context_and_its_approvers(@TempDir Path folder) {
    RunRequest request =
        Bank.request(
            """
            context: {customer: {type: string}, tier: {type: integer, default: 1}}
            policy: {ask: [{tool: pay, role: lead, approvers: 2}]}
            steps: [{id: a, uses: pay, with: ana}]
            """);
    Bank bank = new Bank();
    Supplier<Recorder> recorders = () -> new Recorder(folder.resolve("test"), Optional.empty());
    Recorder first =
        recorders
            .get()
            .answering(
                (runs, wait) ->
                    runs.approve(
                        wait.id(), Approver.of("lead-" + wait.approvedBy().size(), "lead"), ""));
    first.run(request.context(Map.of("customer", "c1")), bank.once());
    first.keep(file -> {});

    recorders.get().run(request.context(Map.of("customer", "c1")), bank.once());
    assertThatThrownBy(
            () -> recorders.get().run(request.context(Map.of("customer", "c2")), bank.once()))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("context.customer");
    assertThat(bank.payments()).containsExactly("ana");
  }
}
