package dev.writ.core.store;

import dev.writ.core.event.RunSetup;
import dev.writ.core.journal.Link;
import dev.writ.core.state.History;
import dev.writ.run.RunSummary;
import java.util.List;

/** Derives what a store keeps beside a run's events. */
public final class Summaries {
  private Summaries() {}

  public static RunSummary of(History history) {
    List<Link> links = history.links();
    RunSetup run = history.state().setup();
    return RunSummary.of(
        run.tenant(),
        run.id(),
        run.plan().name(),
        history.state().status(),
        links.get(0).event().time(),
        links.get(links.size() - 1).event().time());
  }
}
