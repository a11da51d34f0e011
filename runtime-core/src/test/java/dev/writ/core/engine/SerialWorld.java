package dev.writ.core.engine;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Invocation;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A world for a {@linkplain RandomFlows random flow} in which nothing is left to timing: one call
 * goes at a time, and the clock moves only when the run has nothing but timers to wait for.
 */
final class SerialWorld implements AutoCloseable {
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private final Set<String> applied = ConcurrentHashMap.newKeySet();
  private final SettableClock clock = new SettableClock();
  final Writ writ;

  SerialWorld(Store store) {
    Tool<String> once =
        tool("once", EffectKind.ONCE)
            .lookUp(
                (tag, call) -> Optional.of(finding(tag)).filter(unused -> tag.hashCode() % 3 != 0))
            .settleTime(Duration.ofMinutes(1));
    Tool<String> read = tool("read", EffectKind.READ);
    Step<String> code =
        Step.of(
                "code",
                String.class,
                (tag, context) -> {
                  context.callAll(
                      List.of(
                          Invocation.of("once", "first of " + tag),
                          Invocation.of("read", "second of " + tag + " ok")));
                  return context.call(once, tag);
                })
            .tools(once, read);
    Tool<String> keyed = tool("keyed", EffectKind.KEYED).businessKey(tag -> tag.substring(0, 3));
    writ = Writ.builder().store(store).clock(clock).register(code, keyed).build();
  }

  private Tool<String> tool(String name, EffectKind kind) {
    return Tool.of(
            name,
            kind,
            String.class,
            (tag, call) -> {
              boolean first = seen.add(tag);
              if (tag.endsWith("fails") || (tag.endsWith("flaky") && first)) {
                throw ToolException.notApplied("Refused");
              } else if (tag.endsWith("lost") && first) {
                if (tag.length() % 2 == 0) {
                  applied.add(tag);
                }
                throw new IOException("Reset");
              }
              return "did " + tag;
            })
        .askWhen(tag -> tag.endsWith("approved") || tag.endsWith("refused"));
  }

  private Reconciliation finding(String tag) {
    return applied.contains(tag)
        ? Reconciliation.applied("did " + tag)
        : Reconciliation.notApplied();
  }

  /** Answers whatever the run waits for, until it has finished. */
  Run finish(RunId id) {
    for (Run run = rest(id); ; run = rest(id)) {
      if (run.status().isFinished()) {
        return run;
      }
      answer(
          run,
          run.waits().stream()
              .min(Comparator.comparing(wait -> wait.kind().equals(Wait.Kind.TIMER)))
              .orElseThrow());
    }
  }

  /** A plain await would sit out the timers, which a clock that stands still never fires. */
  private Run rest(RunId id) {
    while (true) {
      try {
        return writ.run(id).await(Duration.ofMillis(2));
      } catch (WritException e) {
        if (!e.code().equals(ErrorCode.TIMEOUT)) {
          throw e;
        }
      }
    }
  }

  private void answer(Run run, Wait wait) {
    String tag = wait.effect().map(call -> call.input().toString().replace("\"", "")).orElse("");
    if (wait.kind().equals(Wait.Kind.BUDGET)) {
      writ.raiseBudget(
          run.id(),
          Budget.unlimited()
              .limit(
                  Budget.TOOL_CALLS, run.budget().limits().get(Budget.TOOL_CALLS).intValue() + 3),
          "cfo",
          "");
    } else if (wait.kind().equals(Wait.Kind.TIMER)) {
      clock.advance(Duration.ofSeconds(1));
    } else if (run.waits().size() == 1 && wait.reason().contains("asked again")) {
      // A hook runs beside the steps, so its timer may fire only when nothing else would go on.
      clock.advance(Duration.ofHours(1));
    } else if (wait.kind().equals(Wait.Kind.IN_DOUBT)) {
      writ.reconcile(wait.id(), finding(tag), "ops", "");
    } else if (tag.endsWith("refused")) {
      writ.deny(wait.id(), "lead", "No");
    } else {
      writ.approve(wait.id(), "lead");
    }
  }

  @Override
  public void close() {
    writ.close();
  }
}
