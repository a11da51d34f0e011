package dev.writ.core.engine;

import dev.writ.Derivation;
import dev.writ.Preview;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.recovery.Compensation;
import dev.writ.core.recovery.Outline;
import dev.writ.core.recovery.Planner;
import dev.writ.core.recovery.PreviewItem;
import dev.writ.core.recovery.Source;
import dev.writ.core.secret.Masker;
import dev.writ.core.state.Actor;
import dev.writ.core.state.EventType;
import dev.writ.core.state.Fixed;
import dev.writ.core.state.History;
import dev.writ.core.state.Lineage;
import dev.writ.core.state.RunSetup;
import dev.writ.core.state.RunState;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates the runs that the planner outlines. The source is claimed first, durably, so two requests
 * cannot both go ahead. If the process dies between the claim and the run, the next request takes
 * over the id that was claimed.
 */
final class Derivations {
  private static final Logger LOG = LoggerFactory.getLogger(Derivations.class);
  private static final int KEPT_OF_ID = 100;

  private final Engine engine;
  private final Tenant tenant;
  private final Derivation request;

  /** The source's claims as they were read, and what became of them. */
  private List<RunId> claims = List.of();

  private Optional<RunId> unfulfilled = Optional.empty();
  private Optional<RunId> successor = Optional.empty();

  Derivations(Engine engine, Tenant tenant, Derivation request) {
    this.engine = engine;
    this.tenant = tenant;
    this.request = request;
  }

  Outline preview() {
    return outline(source());
  }

  Run derive(Actor given) {
    Optional<Run> again = request.id().flatMap(this::existing);
    if (again.isPresent()) {
      return again.get();
    }
    RunState source = source();
    Outline outline = outline(source);
    if (outline.isBlocked()) {
      String reasons =
          outline.items().stream()
              .filter(item -> item.action() == Preview.Action.BLOCK)
              .map(Object::toString)
              .collect(Collectors.joining("\n"));
      throw new WritException(
          successor.isPresent() ? ErrorCode.ALREADY_CLAIMED : ErrorCode.DERIVATION_BLOCKED,
          "Cannot " + request.kind() + " run " + request.source() + ".\n" + reasons);
    }
    RunId id =
        unfulfilled
            .or(request::id)
            .orElseGet(() -> newId(UUID.randomUUID().toString().substring(0, 8)));
    Masker before = new Admission(source.setup(), engine.plans(), engine.settings()).masker();
    Masker after = admission(source.setup(), id, outline, given).masker();
    Actor actor = given.masked(before::mask).masked(after::mask);
    Admission admission = admission(source.setup(), id, outline, actor);
    Draft started = admission.started();
    Releases.hold(new TenantRuns(tenant, engine), admission.run());
    if (request.kind() != Derivation.Kind.FORK) {
      locked(
          request.source(),
          driver -> {
            List<RunId> now = driver.state().successors();
            if (!now.equals(claims) && !now.get(now.size() - 1).equals(id)) {
              throw claimedBy(now.get(now.size() - 1));
            }
            return claim(driver, id, actor);
          });
    }
    return locked(
        id,
        driver -> {
          if (!driver.exists()) {
            driver.create(started);
          } else if (request.id().isEmpty() || !isOurs(driver.state())) {
            throw claimedBy(id);
          }
          return driver.snapshot();
        });
  }

  /**
   * Starts the compensation of a run that is about to fail, whose lock is held. A crash at any
   * point leaves that run unfinished, and recovering it comes back here.
   */
  static void compensate(RunDriver driver) {
    RunState state = driver.state();
    RunSetup run = state.setup();
    Derivations derivations =
        new Derivations(driver.engine(), run.tenant(), Derivation.compensate(run.id()));
    Outline outline =
        Compensation.plan(
            new Source(state, List.of()),
            driver.catalog().signatures(),
            driver.engine().settings().limits());
    if (outline.isBlocked()) {
      return;
    }
    Actor actor = new Actor("the flow's onFailure", "");
    RunId id =
        state.successors().stream()
            .findFirst()
            .orElseGet(() -> derivations.newId(UUID.randomUUID().toString().substring(0, 8)));
    Draft started;
    try {
      started = derivations.admission(run, id, outline, actor).started();
    } catch (WritException e) {
      LOG.error(
          "Run {} failed and its compensation cannot start. Ask for it once this is mended: {}",
          run.id(),
          e.getMessage());
      return;
    }
    derivations.claim(driver, id, actor);
    driver
        .engine()
        .with(
            new RunKey(run.tenant(), id),
            compensation ->
                compensation
                    .lock()
                    .holdQuietly(
                        () -> {
                          // The next holder of its lock tells the listeners, and this makes sure
                          // that there is one.
                          driver.engine().workers().run(() -> compensation.inBackground(() -> {}));
                          if (compensation.exists()) {
                            compensation.resume();
                          } else {
                            compensation.create(started);
                          }
                          return compensation.snapshot();
                        }));
  }

  private RunId claim(RunDriver source, RunId id, Actor actor) {
    if (!source.state().successors().contains(id)) {
      source.record(
          List.of(
              EventType.RUN_CLAIMED.draft(
                  actor.addTo(
                      Json.object()
                          .with("kind", request.kind().toString())
                          .with("successor", id.value())))));
    }
    source.commit();
    return id;
  }

  private Outline outline(RunState source) {
    boolean isFork = request.kind() == Derivation.Kind.FORK;
    List<RunState> compensations = new ArrayList<>();
    claims = source.successors();
    for (RunId claim : claims) {
      Optional<RunState> run = read(claim);
      if (run.filter(
              state -> state.setup().lineage().kind().equals(Derivation.Kind.COMPENSATE.toString()))
          .isPresent()) {
        compensations.add(run.get());
      } else if (!isFork) {
        successor = run.map(state -> claim).or(() -> successor);
        unfulfilled = run.isEmpty() ? Optional.of(claim) : unfulfilled;
      }
    }
    PlanValue plan = request.flow().map(engine.plans()::compile).orElse(source.setup().plan());
    Outline outline =
        Planner.plan(
            request,
            new Source(source, compensations),
            plan,
            engine.plans().catalog(plan).signatures(),
            request.kind() != Derivation.Kind.COMPENSATE
                && Releases.haveChanged(source.setup(), plan),
            engine.settings().limits());
    List<PreviewItem> blocks = new ArrayList<>();
    successor.ifPresent(id -> blocks.add(PreviewItem.block("", claimedBy(id).failure().message())));
    unfulfilled
        .filter(id -> !request.id().orElse(id).equals(id))
        .ifPresent(
            id ->
                blocks.add(
                    PreviewItem.block(
                        "",
                        "It was claimed for run "
                            + id
                            + ", which was never created. Ask again with that id, or with none.")));
    outline
        .artifacts()
        .forEach(
            (step, digests) ->
                digests.forEach(
                    digest ->
                        engine
                            .damage(tenant, digest)
                            .ifPresent(
                                why ->
                                    blocks.add(
                                        PreviewItem.block(
                                            step,
                                            why
                                                + " Restore it, or choose the step so that it is executed.")))));
    return outline.blockedBy(blocks);
  }

  /** A derived run keeps its source's ceiling unless this host has one of its own. */
  private Admission admission(RunSetup source, RunId id, Outline outline, Actor actor) {
    PolicyValue ceiling =
        engine.settings().ceiling() == null ? source.ceiling() : engine.settings().ceiling();
    RunSetup setup =
        new RunSetup(
            tenant,
            id,
            source.mode(),
            outline.plan(),
            outline.given(),
            source.workspace(),
            Fixed.nothing(source.fixed().allowsDeprecated(), source.fixed().shadowsGuard()),
            ceiling,
            outline.lineage().by(actor));
    return new Admission(setup, engine.plans(), engine.settings());
  }

  private Optional<Run> existing(RunId id) {
    return locked(
        id,
        driver -> {
          if (!driver.exists()) {
            return Optional.empty();
          } else if (!isOurs(driver.state())) {
            throw new WritException(
                ErrorCode.RUN_CONFLICT,
                "Run "
                    + id
                    + " exists, and is not a "
                    + request.kind()
                    + " of run "
                    + request.source()
                    + ". Use another id.");
          }
          driver.resume();
          return Optional.of(driver.snapshot());
        });
  }

  private boolean isOurs(RunState run) {
    Lineage lineage = run.setup().lineage();
    return lineage.kind().equals(request.kind().toString())
        && lineage.source().equals(Optional.of(request.source()));
  }

  private RunId newId(String suffix) {
    String source = request.source().value().replaceFirst("-(retry|repair|fork)-[0-9a-f]{8}$", "");
    return RunId.of(
        source.substring(0, Math.min(source.length(), KEPT_OF_ID))
            + "-"
            + request.kind()
            + "-"
            + suffix);
  }

  private WritException claimedBy(RunId id) {
    return new WritException(
        ErrorCode.ALREADY_CLAIMED,
        "Run "
            + request.source()
            + " already has the successor "
            + id
            + ". Derive from that run instead.");
  }

  private RunState source() {
    return read(request.source())
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.NOT_FOUND,
                    "There is no run " + new RunKey(tenant, request.source()) + " in this store."));
  }

  /** A private copy of what is durable, so that planning holds no lock. */
  private Optional<RunState> read(RunId id) {
    History history =
        new RunLog(engine.store().journal(), new RunKey(tenant, id), engine.plans()).history();
    return history.links().isEmpty() ? Optional.empty() : Optional.of(history.state());
  }

  private <T> T locked(RunId id, Function<RunDriver, T> action) {
    return engine.with(new RunKey(tenant, id), driver -> driver.locked(() -> action.apply(driver)));
  }
}
