package dev.writ.core.replay;

import dev.writ.core.agent.Declarations;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.snapshot.EnvelopeFile;
import dev.writ.core.snapshot.RunValue;
import dev.writ.core.state.History;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.Run;
import dev.writ.tool.Component;
import java.nio.file.Path;
import java.util.List;

/** A verified envelope. Nothing appends to its history, so it can be shared between threads. */
public final class EnvelopeValue implements Envelope {
  private final History history;
  private final Limits limits;

  public EnvelopeValue(Path file, Limits limits) {
    this.history = EnvelopeFile.read(file, limits);
    this.limits = limits;
  }

  @Override
  public Run run() {
    return new RunValue(history, null);
  }

  @Override
  public String head() {
    return history.head();
  }

  @Override
  public Replay replay(Component... components) {
    return replayer(components).replay(null);
  }

  @Override
  public Replay replay(Flow flow, Component... components) {
    return replayer(components).replay((FlowValue) flow);
  }

  private Replayer replayer(Component... components) {
    return new Replayer(
        new Recording(history), run().caveats(), Declarations.catalog(List.of(components)), limits);
  }
}
