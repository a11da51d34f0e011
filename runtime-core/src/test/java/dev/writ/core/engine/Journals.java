package dev.writ.core.engine;

import dev.writ.core.journal.Draft;
import dev.writ.core.journal.Link;
import dev.writ.core.plan.Compiler;
import dev.writ.core.state.History;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import java.time.Instant;
import java.util.List;

/** A run's events as plain values, and the way back into a store. */
final class Journals {
  private static final JsonObject SOME_PROCESS =
      Json.object().with("pid", 1).with("since", 1).with("runtime", "earlier");

  private static final JsonObject SOME_MACHINE =
      Json.object().with("java", "17").with("os", "Linux").with("arch", "amd64");

  private Journals() {}

  /** The events, without what names this machine or process. */
  static List<JsonObject> of(Run run) {
    return run.events().stream()
        .map(
            event ->
                Json.object()
                    .with("at", event.time().toString())
                    .with("type", event.type())
                    .with("step", event.step().orElse(""))
                    .with(
                        "data",
                        event
                            .data()
                            .with(
                                "process",
                                event
                                    .data()
                                    .find("process")
                                    .map(unused -> SOME_PROCESS)
                                    .orElse(null))
                            .with(
                                "environment",
                                event
                                    .data()
                                    .find("environment")
                                    .map(unused -> SOME_MACHINE)
                                    .orElse(null))))
        .toList();
  }

  static void store(Store store, RunId id, List<JsonObject> events) {
    History history = new History(Tenant.DEFAULT, id, Compiler::restore);
    events.forEach(
        event ->
            history.append(
                new Draft(
                    event.get("type").asText(),
                    event.get("step").asText(),
                    event.get("data").asObject()),
                Instant.parse(event.get("at").asText())));
    List<Link> links = history.links();
    store
        .journal()
        .append(
            RunSummary.of(
                Tenant.DEFAULT,
                id,
                history.state().setup().plan().name(),
                history.state().status(),
                links.get(0).event().time(),
                links.get(links.size() - 1).event().time()),
            links.stream().map(Link::entry).toList());
  }

  /** The summary as 0.1.0 had it. */
  static RunSummary withoutIndex(RunSummary run) {
    return RunSummary.of(
        run.tenant(), run.id(), run.flow(), run.status(), run.started(), run.updated());
  }
}
