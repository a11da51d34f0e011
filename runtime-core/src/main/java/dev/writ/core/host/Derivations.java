package dev.writ.core.host;

import dev.writ.Derivation;
import dev.writ.Preview;
import dev.writ.core.derive.Compensation;
import dev.writ.core.derive.Planner;
import dev.writ.core.derive.PreviewItem;
import dev.writ.core.derive.PreviewValue;
import dev.writ.core.derive.SourceRun;
import dev.writ.core.event.Actor;
import dev.writ.core.event.AdmissionFacts;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.runtime.RunLoop;
import dev.writ.core.secret.Masker;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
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

  PreviewValue preview() {
    return plan(source());
  }

  Run derive(Actor given) {
    Optional<Run> again = request.id().flatMap(this::existing);
    if (again.isPresent()) {
      return again.get();
    }
    RunState source = source();
    PreviewValue preview = plan(source);
    if (preview.isBlocked()) {
      String reasons =
          preview.items().stream()
              .filter(item -> item.action() == Preview.Action.BLOCK)
              .map(Object::toString)
              .collect(Collectors.joining("\n"));
      throw new WritException(
          successor.isPresent() ? ErrorCode.ALREADY_CLAIMED : ErrorCode.DERIVATION_BLOCKED,
          "Cannot " + request.kind() + " run " + request.source() + ".\n" + reasons);
    }
    RunId id = unfulfilled.or(request::id).orElseGet(this::newId);
    Masker before = new Admission(source.setup(), engine.plans(), engine.settings()).masker();
    Masker after =
        admission(source.setup(), source.generations().known(), id, preview, given).masker();
    Actor actor = given.masked(before::mask).masked(after::mask);
    Admission admission =
        admission(source.setup(), source.generations().known(), id, preview, actor);
    RunEvent.Started started = admission.admit(new TenantRuns(tenant, engine), null);
    if (request.kind() != Derivation.Kind.FORK) {
      act(
          request.source(),
          loop -> {
            List<RunId> now = loop.state().relatives().successors();
            if (!now.equals(claims) && !now.get(now.size() - 1).equals(id)) {
              throw claimedBy(now.get(now.size() - 1));
            }
            claim(loop, id, actor);
          });
    }
    return act(
        id,
        loop -> {
          if (!loop.exists()) {
            loop.create(started, admission.catalog());
            loop.advance();
          } else if (request.id().isEmpty() || !isOurs(loop.state())) {
            throw claimedBy(id);
          }
        });
  }

  /**
   * Starts the compensation of a run that is about to fail. A crash at any point leaves that run
   * unfinished, and recovering it comes back here.
   */
  static void compensate(RunLoop source) {
    Engine engine = source.engine();
    RunSetup run = source.locked(() -> source.state().setup());
    Derivations derivations =
        new Derivations(engine, run.tenant(), Derivation.compensate(run.id()));
    PreviewValue preview =
        source.locked(
            () -> Compensation.own(source.state(), source.catalog(), engine.settings().limits()));
    if (preview.isBlocked()) {
      return;
    }
    Actor actor =
        new Actor(
            source.locked(() -> source.state().undoesItsSteps())
                ? "the flow's onFailure"
                : "the end of its source",
            "");
    RunId id =
        source
            .locked(() -> source.state().relatives().ownCompensation())
            .orElseGet(derivations::newId);
    Admission admission =
        derivations.admission(
            run, source.locked(() -> source.state().generations().known()), id, preview, actor);
    RunEvent.Started started;
    try {
      started = admission.started(null);
    } catch (WritException e) {
      LOG.error(
          "Run {} has ended and its compensation cannot start. Ask for it once this is mended: {}",
          run.id(),
          e.getMessage());
      return;
    }
    TenantRuns.act(
        source,
        () -> {
          // Another node may have claimed it meanwhile. This attempt then gives way, and the next
          // finds that claim.
          if (!source.state().relatives().ownCompensation().orElse(id).equals(id)) {
            throw new WritException(
                ErrorCode.STORE_CONFLICT, "Run " + run.id() + " already has a compensation.");
          }
          derivations.claim(source, id, actor);
        });
    derivations.act(
        id,
        loop -> {
          if (!loop.exists()) {
            loop.create(started, admission.catalog());
          }
          loop.resume();
        });
  }

  private void claim(RunLoop source, RunId id, Actor actor) {
    if (!source.state().relatives().successors().contains(id)) {
      source.record(new RunEvent.Claimed(request.kind(), id, actor));
    }
  }

  private PreviewValue plan(RunState source) {
    if (source.setup().isSession()) {
      throw new WritException(
          ErrorCode.DERIVATION_BLOCKED,
          "Run %s is a part of a session, which goes on by itself after a turn has failed. Send it another message."
              .formatted(request.source()));
    }
    boolean isFork = request.kind() == Derivation.Kind.FORK;
    List<RunState> compensations = new ArrayList<>();
    claims = source.relatives().successors();
    for (RunId claim : claims) {
      Optional<RunState> run = read(claim);
      if (run.filter(state -> state.setup().lineage().is(Derivation.Kind.COMPENSATE)).isPresent()) {
        compensations.add(run.get());
      } else if (!isFork) {
        successor = run.map(state -> claim).or(() -> successor);
        unfulfilled = run.isEmpty() ? Optional.of(claim) : unfulfilled;
      }
    }
    PlanValue plan = request.flow().map(engine.plans()::compile).orElse(source.setup().plan());
    PreviewValue preview =
        Planner.plan(
            request,
            new SourceRun(source, compensations),
            plan,
            ceiling(source.setup()),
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
    preview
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
    return preview.blockedBy(blocks);
  }

  /** A derived run keeps its source's ceiling unless this host has one of its own. */
  private @Nullable PolicyValue ceiling(RunSetup source) {
    return engine.settings().ceiling() == null ? source.ceiling() : engine.settings().ceiling();
  }

  private Admission admission(
      RunSetup source, long generation, RunId id, PreviewValue preview, Actor actor) {

    RunSetup setup =
        new RunSetup(
                tenant,
                id,
                source.mode(),
                preview.plan(),
                preview.given(),
                source.givenContext(),
                source.workspace(),
                AdmissionFacts.nothing(
                    source.facts().allowsDeprecated(),
                    source.facts().shadowsGuard(),
                    // The original of a restored run may have been retried or compensated already.
                    request.kind() == Derivation.Kind.FORK
                        ? engine.settings().generation()
                        : generation),
                ceiling(source),
                preview.lineage().by(actor))
            .startedAlsoBy(source);
    return new Admission(setup, engine.plans(), engine.settings());
  }

  private Optional<Run> existing(RunId id) {
    if (!engine.with(new RunKey(tenant, id), loop -> loop.locked(loop::exists))) {
      return Optional.empty();
    }
    return Optional.of(
        act(
            id,
            loop -> {
              if (!isOurs(loop.state())) {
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
              loop.resume();
            }));
  }

  private boolean isOurs(RunState run) {
    Lineage lineage = run.setup().lineage();
    return lineage.is(request.kind()) && lineage.source().equals(Optional.of(request.source()));
  }

  private RunId newId() {
    String suffix = UUID.randomUUID().toString().substring(0, 8);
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
    History history = engine.read(new RunKey(tenant, id));
    return history.links().isEmpty() ? Optional.empty() : Optional.of(history.state());
  }

  private Run act(RunId id, Consumer<RunLoop> action) {
    return engine.with(
        new RunKey(tenant, id), loop -> TenantRuns.act(loop, () -> action.accept(loop)));
  }
}
