package dev.writ.cli;

import dev.writ.ObserveRequest;
import dev.writ.Writ;
import dev.writ.policy.Contract;
import dev.writ.spi.Store;
import java.nio.file.Path;

/** Lets the fuzzer reach the guard's hook, which is private to this package. */
public final class HookFuzzing {
  private static final Contract CONTRACT =
      Contract.parse(
          """
      objective: Mend it
      authorization: {forbidden: ["command-prefix:git push"]}
      completion_evidence: [{requirement: "evidence:test"}]
      """);

  private HookFuzzing() {}

  /** Answers a payload as the hook of each harness that has its event. */
  public static void answer(byte[] bytes) {
    // Codex's transcript would be a file of the fuzzer's choosing.
    HookPayload payload =
        new HookPayload(HookPayload.of(bytes).json().with("transcript_path", null));
    ObserveRequest terms =
        ObserveRequest.named("guard")
            .contract(CONTRACT)
            .workspace(payload.spelling(Path.of("/project")));
    for (Harness harness : Harness.values()) {
      if (harness.events().contains(payload.event())) {
        try (Writ writ = Writ.builder().store(Store.inMemory()).build()) {
          GuardCommand.Task task = GuardCommand.begin(writ, terms, payload.session());
          new HookSession().answer(harness, payload, task.answer()::apply);
        }
      }
    }
  }
}
