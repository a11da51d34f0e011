package dev.writ.testkit;

import static dev.writ.testkit.WritAssertions.assertThatExposure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.Writ;
import dev.writ.flow.Exposure;
import dev.writ.flow.Flow;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExposureAssertTest {
  /** The sub-flow's policy guards its own payment, and none that the root flow makes. */
  private static final String FLOW =
      """
      writ: 1
      name: pay
      inputs: {to: {type: string}}
      flows:
        careful:
          version: 1.0.0
          inputs: {to: {type: string}}
          policy:
            trust: {payees: [{values: [ana]}]}
            ask: [{tool: pay, when: "not trusted(input.to, 'payees')"}]
          steps: [{id: pay, uses: pay, with: {to: "${{ inputs.to }}"}}]
      steps:
        - {id: first, uses: "flow:careful", with: {to: "${{ inputs.to }}"}}
      """;

  private final Exposure guarded = exposure(FLOW);
  private final Exposure opened =
      exposure(FLOW + "  - {id: second, uses: pay, with: {to: '${{ inputs.to }}'}}");

  record Payment(String to) {}

  private static Exposure exposure(String manifest) {
    Tool<Payment> pay =
        Tool.once("pay", Payment.class, payment -> "paid")
            .spends("euros", payment -> BigDecimal.ONE);
    try (Writ writ = Writ.builder().register(pay).build()) {
      return writ.exposure(Flow.parse(manifest));
    }
  }

  private static String failureOf(Exposure exposure, Consumer<ExposureAssert> check) {
    return catchThrowableOfType(
            AssertionError.class, () -> check.accept(assertThatExposure(exposure)))
        .getMessage();
  }

  @Test
  void a_step_that_opens_a_path_fails_and_is_the_only_one_named() {
    List<Consumer<ExposureAssert>> checks =
        List.of(
            ExposureAssert::hasNoOpenWrite,
            exposure -> exposure.traces("pay", "input.to", "payees"),
            exposure -> exposure.hasGuard("pay", Exposure.Guard.RULE));

    for (Consumer<ExposureAssert> check : checks) {
      check.accept(assertThatExposure(guarded));
      assertThat(failureOf(opened, check))
          .contains("pay in step second: open")
          .doesNotContain("first/pay");
    }
  }

  @Test
  void another_set_guard_tool_or_counter_does_not_pass() {
    assertThat(failureOf(guarded, it -> it.traces("pay", "input.to", "staff")))
        .contains("@Trusted(\"staff\")");
    assertThat(failureOf(guarded, it -> it.hasGuard("pay", Exposure.Guard.PERSON)))
        .contains("first/pay");
    assertThat(failureOf(guarded, it -> it.traces("pya", "input.to", "payees"))).contains("[pay]");
    assertThat(failureOf(guarded, it -> it.spendsUnaskedAtMost("eros", 1))).contains("euros");
  }

  @Test
  void spending_passes_only_under_a_known_bound() {
    Exposure bounded = exposure(FLOW + "budget: {euros: 50}");

    assertThatExposure(bounded).spendsUnaskedAtMost("euros", 50);
    assertThat(failureOf(bounded, it -> it.spendsUnaskedAtMost("euros", 49.5)))
        .contains("the most is 50");
    assertThat(failureOf(guarded, it -> it.spendsUnaskedAtMost("euros", 50)))
        .contains("the most is unknown");
  }

  @Test
  void a_file_holds_the_whole_report_and_is_never_written(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("exposure.txt");
    assertThat(failureOf(guarded, it -> it.isAsIn(file))).endsWith(guarded.toString());
    assertThat(file).doesNotExist();

    Files.writeString(file, (guarded + "\n").replace("\n", "\r\n"));
    assertThatExposure(guarded).isAsIn(file);
    assertThat(failureOf(opened, it -> it.isAsIn(file)))
        .contains("Only in the flow: pay in step second: open")
        .doesNotContain("Only in the flow: pay in step first");
  }
}
