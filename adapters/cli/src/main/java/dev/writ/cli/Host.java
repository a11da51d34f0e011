package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Check;
import dev.writ.RunRequest;
import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.a2a.A2a;
import dev.writ.documents.Documents;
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
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import dev.writ.server.internal.RunJson;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The runtime that one command uses. It opens the store, or reaches a running host, only if asked
 * to.
 */
final class Host implements AutoCloseable {
  /**
   * Every tool and provider that the command line offers. No client starts before its first
   * request.
   */
  static final Component TOOLS = tools(Http.create());

  private final @Nullable String storeOption;
  private final @Nullable String url;
  private final Map<String, String> env;
  private final Terminal terminal;
  private final Interrupt interrupt;
  private @Nullable Policy ceiling;
  private @Nullable Path pricesFile;
  private @Nullable Prices prices;
  private @Nullable Writ writ;
  private @Nullable Link link;
  private @Nullable RemoteRuns remote;
  private @Nullable Storage storage;
  private boolean quiet;

  Host(
      @Nullable String storeOption,
      @Nullable String url,
      Map<String, String> env,
      Terminal terminal,
      Interrupt interrupt) {
    this.storeOption = storeOption;
    this.url = url;
    this.env = env;
    this.terminal = terminal;
    this.interrupt = interrupt;
  }

  private static Component tools(Http http) {
    List<Component> parts =
        List.of(
            LocalTools.all(),
            Documents.tool(),
            HttpTools.all(http),
            Models.providers(http),
            Mcp.create(http),
            A2a.provider(http),
            knowledge().build());
    return registry -> parts.forEach(part -> part.addTo(registry));
  }

  private static Knowledge knowledge() {
    return Knowledge.sections().documents(Documents.reader());
  }

  static Plan plan(Flow flow) {
    try (Writ planner = planner(null)) {
      return planner.plan(flow);
    }
  }

  /** A runtime with no store, under the ceiling in that file if there is one. */
  static Writ planner(@Nullable Path ceiling) {
    Writ.Builder builder = Writ.builder().register(TOOLS);
    return (ceiling == null ? builder : builder.policy(Policy.read(ceiling))).build();
  }

  static String user() {
    return System.getProperty("user.name");
  }

  Terminal terminal() {
    return terminal;
  }

  /** The source of the secrets in this command's variables. */
  Component environment() {
    return new Environment(env);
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
      refuseIfRemote("--policy");
      ceiling = Policy.read(file);
    }
  }

  /** Sets the price list from a file, if one was given. Call this before opening the store. */
  void prices(@Nullable Path file) {
    if (file != null) {
      refuseIfRemote("--prices");
      pricesFile = file;
      prices = Prices.read(file);
    }
  }

  boolean isRemote() {
    return url != null;
  }

  String token() {
    return env.getOrDefault("WRIT_TOKEN", "");
  }

  /** The runs of the host at {@code --url}. */
  RemoteRuns remote(Tenant tenant) {
    if (remote == null) {
      link = new Link(requireNonNull(url), token(), env.getOrDefault(Link.AUTHORITIES, ""));
      remote = new RemoteRuns(link, tenant);
    }
    return remote;
  }

  /** Reads a manifest. For a running host, what is no file is the name of one of its flows. */
  Flow flow(Path manifest, PackOptions packs, @Nullable Path policy, boolean keepPacks) {
    return isRemote() && !Files.isRegularFile(manifest)
        ? RemoteRuns.named(manifest.toString())
        : packs.read(manifest, policy, keepPacks);
  }

  private void refuseIfRemote(String option) {
    if (isRemote()) {
      throw theHostsOwn(option);
    }
  }

  static WritException theHostsOwn(String option) {
    return new WritException(
        ErrorCode.INVALID_USE,
        option + " does not go with --url: a running host has its own. Leave one of them out.");
  }

  /** The operator is the host here, so asking for the mode unsafe is allowing it. */
  private Writ.Builder builder() {
    return bounded().autoResume(false).allowUnsafe();
  }

  private Writ.Builder bounded() {
    Writ.Builder builder = Writ.builder().register(TOOLS, environment());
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
    if (!isRemote()) {
      storage().existing();
    }
    return openOrCreate(tenant);
  }

  Runs openOrCreate(Tenant tenant) {
    if (isRemote()) {
      return remote(tenant);
    }
    Writ.Builder builder = builder().listener(this::progress).progressListener(terminal::stream);
    if (storage().folder().isEmpty()) {
      storage().toCluster().ifPresent(builder::dispatcher);
    }
    return onStore(builder).tenant(tenant);
  }

  /**
   * A runtime that recovers every unfinished run, and continues one as soon as its wait is
   * answered.
   */
  Writ serving(boolean allowUnsafe) {
    return onStore(allowUnsafe ? bounded().allowUnsafe() : bounded());
  }

  void awaitInterrupt() {
    interrupt.await();
  }

  private Writ onStore(Writ.Builder builder) {
    interrupt.defer();
    interrupt.check();
    Store store = storage().open();
    Knowledge knowledge = knowledge();
    writ =
        builder
            .register(storage().memory(store).map(knowledge::memories).orElse(knowledge).build())
            .store(store)
            .build();
    return writ;
  }

  /**
   * Starts or resumes a run and takes it as far as it goes, and then the compensation that its
   * failure started, which closing would cut short. Ctrl-C cancels whichever is under way, and any
   * other signal leaves it to be resumed.
   */
  Report advance(Runs runs, Supplier<Run> begin) {
    interrupt.defer();
    interrupt.check();
    Run run = await(runs, begin.get());
    boolean detailed = run.mode() == RunMode.DRY_RUN;
    Report report = report(Exit.of(run), run, detailed);
    return run.ownCompensation()
        .map(id -> await(runs, compensation(runs, id)))
        .map(undo -> report.with("compensation", report(Exit.of(undo), undo, detailed)))
        .orElse(report);
  }

  /**
   * An earlier command may have been stopped in it. Only a running host goes on with it unasked.
   */
  private Run compensation(Runs runs, RunId id) {
    return isRemote() ? runs.run(id) : runs.resume(id);
  }

  private Run await(Runs runs, Run begun) {
    Optional<Run> atRest = interrupt.unlessRaised(() -> await(begun));
    if (interrupt.cancels()) {
      return await(cancel(runs, begun));
    }
    return atRest.orElseThrow(
        () ->
            new WritException(
                ErrorCode.CLOSED,
                "Stopped by a signal. Run "
                    + begun.id()
                    + " is not cancelled. To go on with it: "
                    + hints(begun).advance("resume", begun.id())));
  }

  /** The run once it can be taken no further. */
  Run await(Run run) {
    return remote == null ? run.await() : remote.await(run.id());
  }

  private static Run cancel(Runs runs, Run run) {
    return runs.cancel(run.id(), user(), "Interrupted at the command line.");
  }

  /** The report of a command that did what it was asked. */
  Report done(Run run) {
    return report(Exit.SUCCESS, run, false);
  }

  Report report(Exit exit, Run run, boolean detailed) {
    return new Report(exit, RunJson.of(run, detailed), RunText.of(run, detailed, hints(run)));
  }

  private Hints hints(Run run) {
    return new Hints(
        storeOption == null || Storage.isUrl(storeOption) ? null : storeOption,
        url,
        run.tenant(),
        pricesFile);
  }

  private void progress(Event event) {
    event
        .step()
        .filter(step -> !quiet && event.type().startsWith("step."))
        .ifPresent(
            step ->
                terminal.progress("[" + step + "] " + event.type().substring("step.".length())));
  }

  Storage storage() {
    if (isRemote()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "This command needs the store itself, and not a running host. Leave --url out.");
    }
    if (storage == null) {
      storage =
          new Storage(storeOption != null ? storeOption : env.getOrDefault("WRIT_STORE", ""), env);
    }
    return storage;
  }

  @Override
  public void close() {
    if (link != null) {
      link.close();
    }
    try {
      if (writ != null) {
        writ.close();
      }
    } finally {
      if (storage != null) {
        storage.close();
      }
    }
  }
}
