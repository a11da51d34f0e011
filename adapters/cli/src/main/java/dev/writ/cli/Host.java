package dev.writ.cli;

import dev.writ.Check;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.a2a.A2a;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.http.Http;
import dev.writ.http.HttpTools;
import dev.writ.local.LocalTools;
import dev.writ.mcp.Mcp;
import dev.writ.model.Prices;
import dev.writ.models.Models;
import dev.writ.policy.Policy;
import dev.writ.retrieval.Knowledge;
import dev.writ.retrieval.LuceneMemory;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The runtime that one command uses. It opens the store only if asked to, and closes it. */
final class Host implements AutoCloseable {
  /**
   * Every tool and provider that the command line offers. No client starts before its first
   * request.
   */
  static final Component TOOLS = tools(Http.create());

  private final @Nullable String storeOption;
  private final Map<String, String> env;
  private final Terminal terminal;
  private final Interrupt interrupt;
  private @Nullable Policy ceiling;
  private @Nullable Path pricesFile;
  private @Nullable Prices prices;
  private @Nullable Writ writ;
  private boolean quiet;

  Host(
      @Nullable String storeOption,
      Map<String, String> env,
      Terminal terminal,
      Interrupt interrupt) {
    this.storeOption = storeOption;
    this.env = env;
    this.terminal = terminal;
    this.interrupt = interrupt;
  }

  private static Component tools(Http http) {
    List<Component> parts =
        List.of(
            LocalTools.all(),
            HttpTools.all(http),
            Models.providers(http),
            Mcp.create(http, 32),
            A2a.provider(http),
            Knowledge.sections().build());
    return registry -> parts.forEach(part -> part.addTo(registry));
  }

  static Plan plan(Flow flow) {
    try (Writ planner = Writ.builder().register(TOOLS).build()) {
      return planner.plan(flow);
    }
  }

  static String user() {
    return System.getProperty("user.name");
  }

  Terminal terminal() {
    return terminal;
  }

  /** Reports no progress. */
  Host quietly() {
    quiet = true;
    return this;
  }

  /** Lets Ctrl-C end the process without waiting, for a command that has nothing in flight. */
  void stopAtOnce() {
    interrupt.undefer();
  }

  /** Sets the ceiling from a file, if one was given. Call this before opening the store. */
  void ceiling(@Nullable Path file) {
    if (file != null) {
      ceiling = Policy.read(file);
    }
  }

  /** Sets the price list from a file, if one was given. Call this before opening the store. */
  void prices(@Nullable Path file) {
    if (file != null) {
      pricesFile = file;
      prices = Prices.read(file);
    }
  }

  private Writ.Builder builder() {
    Writ.Builder builder =
        Writ.builder().register(TOOLS, new Environment(env)).autoResume(false).allowUnsafe();
    if (ceiling != null) {
      builder.policy(ceiling);
    }
    return prices == null ? builder : builder.register(prices);
  }

  /** What starting the request would check, with no store. */
  List<Check> check(RunRequest request) {
    try (Writ checker = builder().build()) {
      return checker.check(request);
    }
  }

  /** Takes a run as far as it goes, and keeps nothing of it. */
  Run runInMemory(RunRequest request) {
    try (Writ passing = builder().store(Store.inMemory()).build()) {
      return passing.start(request).await();
    }
  }

  /** A tenant's runs in a store that exists. */
  Runs open(Tenant tenant) {
    if (!DuckDbStore.exists(folder())) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "There is no store in "
              + folder()
              + ". Check the path; only 'writ run', 'observe' and 'guard' create a store.");
    }
    return openOrCreate(tenant);
  }

  Runs openOrCreate(Tenant tenant) {
    interrupt.defer();
    interrupt.check();
    writ =
        builder()
            .register(
                Knowledge.sections()
                    .memories(LuceneMemory.in(folder().resolve("memories")))
                    .build())
            .listener(this::progress)
            .progressListener(terminal::stream)
            .store(DuckDbStore.open(folder()))
            .build();
    return writ.tenant(tenant);
  }

  /**
   * Starts or resumes a run and takes it as far as it goes, and then the compensation that its
   * failure started, which closing would cut short. Ctrl-C cancels whichever is under way.
   */
  Report advance(Runs runs, Supplier<Run> begin) {
    interrupt.check();
    Run run = await(runs, begin.get());
    boolean detailed = run.mode() == RunMode.DRY_RUN;
    Report report = report(Exit.of(run), run, detailed);
    return History.ownCompensation(run)
        .map(id -> await(runs, runs.run(id)))
        .map(undo -> report.with("compensation", report(Exit.of(undo), undo, detailed)))
        .orElse(report);
  }

  private Run await(Runs runs, Run begun) {
    interrupt.whenRaised(() -> cancel(runs, begun));
    Run run = begun.await();
    // The run may have come to a wait by itself before the hook's cancel reached it.
    return interrupt.isRaised() ? cancel(runs, run).await() : run;
  }

  private static Run cancel(Runs runs, Run run) {
    return runs.cancel(run.id(), user(), "Interrupted at the command line.");
  }

  /** The report of a command that did what it was asked. */
  Report done(Run run) {
    return report(Exit.SUCCESS, run, false);
  }

  Report report(Exit exit, Run run, boolean detailed) {
    return new Report(
        exit,
        RunJson.of(run, detailed),
        RunText.of(run, detailed, new Hints(storeOption, run.tenant(), pricesFile)));
  }

  private void progress(Event event) {
    event
        .step()
        .filter(step -> !quiet && event.type().startsWith("step."))
        .ifPresent(
            step ->
                terminal.progress("[" + step + "] " + event.type().substring("step.".length())));
  }

  private Path folder() {
    String store = storeOption != null ? storeOption : env.getOrDefault("WRIT_STORE", "");
    if (store.isBlank()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "There is no default store. Pass --store FOLDER, or set WRIT_STORE.");
    } else if (store.startsWith("jdbc:")) {
      throw new WritException(ErrorCode.INVALID_USE, "The store must be a folder, not a JDBC URL.");
    }
    try {
      return Path.of(store);
    } catch (InvalidPathException e) {
      throw new WritException(
          ErrorCode.INVALID_USE, "The store is not a path: " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    if (writ != null) {
      writ.close();
    }
  }
}
