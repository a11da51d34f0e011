package dev.writ.testkit;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.writ.RunRequest;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Run;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * A host's tests, which {@link RecordingsTest} runs in a process with an environment of its
 * choosing.
 */
@ExtendWith(Recordings.class)
class RecordedHost {
  private static final Bank BANK = new Bank();
  private static String instructions = "";
  private static String prompt = "";

  private static RunRequest paying(String payee) {
    return Bank.request("steps: [{id: a, uses: pay, with: " + payee + "}]");
  }

  @Test
  void agent(Recorder recorder) {
    Model model =
        ScriptedModel.of(
            "main",
            List.of(
                Map.of("calls", List.of(Map.of("name", "pay", "arguments", Map.of("to", "ana")))),
                "Done"));
    Tool<Payee> pay =
        Tool.once("pay", Payee.class, payee -> BANK.pay(payee.to())).askWhen(payee -> true);

    Run run =
        recorder
            .answering((runs, wait) -> runs.approve(wait.id(), "lead"))
            .run(Agent.named("clerk").model(model).instructions(instructions).tools(pay), prompt);

    assertThatRun(run).hasOutput("result", "Done").called("pay", 1);
  }

  record Payee(String to) {}

  @RepeatedTest(2)
  void twice(Recorder recorder, RepetitionInfo repetition) {
    recorder.run(paying("bo" + repetition.getCurrentRepetition()), BANK.once());
    recorder.run(paying("cy"), BANK.once());
  }

  @Test
  void failing(Recorder recorder) {
    assertThatRun(recorder.run(Bank.request("steps: [{id: a, uses: value, with: 1}]")))
        .called("pay", 1);
  }

  @Test
  void unanswered(Recorder recorder) {
    recorder.run(paying("eve"), BANK.once().askWhen(payee -> true));
  }

  @Test
  void unrepeatable(Recorder recorder) {
    recorder.run(
        Bank.request("steps: [{id: a, uses: roll}]"),
        Step.of("roll", JsonValue.class, (input, context) -> UUID.randomUUID()));
  }

  /**
   * Runs the tests once for each pair of instructions and prompt, and reports each time after a
   * line of dashes.
   */
  public static void main(String[] args) {
    for (int i = 0; i < args.length; i += 2) {
      instructions = args[i];
      prompt = args[i + 1];
      BANK.payments.clear();
      SummaryGeneratingListener listener = new SummaryGeneratingListener();
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(selectClass(RecordedHost.class))
                  .build(),
              listener);
      System.out.println(
          "-----\npassed "
              + listener.getSummary().getTestsSucceededCount()
              + ", paid "
              + BANK.payments.stream().sorted().toList());
      listener
          .getSummary()
          .getFailures()
          .forEach(failure -> System.out.println(failure.getException().getMessage()));
    }
  }
}
