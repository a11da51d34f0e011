package dev.writ.core.host;

import dev.writ.core.plan.PlanValue;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.state.History;
import dev.writ.core.store.DamageCatcher;
import dev.writ.core.store.Summaries;
import dev.writ.core.tool.Catalog;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.tool.NeededVersion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Counts the unfinished runs that need each version of the host's code. */
final class NeededVersions {
  private static final Comparator<NeededVersion> ORDER =
      Comparator.comparing(NeededVersion::name)
          .thenComparing(NeededVersion::version)
          .thenComparing(NeededVersion::isAvailable);

  private final Engine engine;
  private final Map<String, Long> runs = new HashMap<>();
  private final Map<String, Boolean> available = new HashMap<>();

  private record Row(String name, String version, long runs, boolean isAvailable, Set<String> code)
      implements NeededVersion {
    /** From an entry of {@link RunIndex#code()}. */
    static Row of(String code, long runs, boolean isAvailable) {
      int at = code.indexOf('@');
      int slash = code.indexOf('/', at);
      String version = slash < 0 ? "" : code.substring(slash + 1);
      return new Row(code.substring(0, at), version, runs, isAvailable, Set.of(code));
    }

    Row plus(Row other) {
      Set<String> both =
          Stream.concat(code.stream(), other.code.stream()).collect(Collectors.toUnmodifiableSet());
      return new Row(name, version, runs + other.runs, isAvailable, both);
    }

    @Override
    public String toString() {
      return "%s%s: %s run(s), %s"
          .formatted(
              name,
              version.isEmpty() ? "" : " version " + version,
              runs,
              isAvailable ? "available" : "missing");
    }
  }

  private NeededVersions(Engine engine) {
    this.engine = engine;
    engine.settings().catalog().code().forEach(code -> available.put(code, true));
  }

  static List<NeededVersion> in(Engine engine) {
    engine.checkOpen();
    NeededVersions tally = new NeededVersions(engine);
    RunQuery first =
        RunQuery.all()
            .status(RunStatus.RUNNING, RunStatus.WAITING, RunStatus.BLOCKED)
            .limit(10_000);
    for (RunQuery query = first; ; ) {
      List<RunSummary> page = engine.store().journal().find(query);
      page.forEach(tally::count);
      if (page.size() < first.limit()) {
        return tally.rows();
      }
      query = first.after(page.get(page.size() - 1));
    }
  }

  private void count(RunSummary run) {
    Optional<RunIndex> index =
        run.index().or(() -> read(run).flatMap(history -> Summaries.of(history).index()));
    Set<String> needed = index.map(RunIndex::code).orElse(Set.of());
    needed.forEach(code -> runs.merge(code, 1L, Long::sum));
    if (!available.keySet().containsAll(needed)) {
      // Only a run's plan has the signature, and what its manifest declares.
      read(run).map(history -> history.state().setup().plan()).ifPresent(this::judge);
    }
  }

  private void judge(PlanValue plan) {
    Catalog catalog = engine.plans().catalog(plan);
    plan.signatures()
        .values()
        .forEach(pinned -> available.putIfAbsent(pinned.code(), catalog.serves(pinned)));
  }

  /** Empty if the run is damaged or gone. */
  private Optional<History> read(RunSummary run) {
    List<History> read = new ArrayList<>();
    DamageCatcher.attempt(
        damage -> {}, run, () -> read.add(engine.read(new RunKey(run.tenant(), run.id()))));
    return read.stream().filter(history -> !history.links().isEmpty()).findFirst();
  }

  private List<NeededVersion> rows() {
    Map<Row, Row> merged = new TreeMap<>(ORDER);
    runs.forEach(
        (code, count) -> {
          Row row = Row.of(code, count, available.getOrDefault(code, false));
          merged.merge(row, row, Row::plus);
        });
    return List.copyOf(merged.values());
  }
}
