package dev.writ.core.host;

import static java.util.Objects.requireNonNullElse;

import dev.writ.core.decide.MailAnswers;
import dev.writ.core.derive.Rollover;
import dev.writ.core.event.Mail;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.runtime.RunLoop;
import dev.writ.core.secret.Masker;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.core.store.StoredRuns;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.spi.Journal;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The run that an id stands for now. That is the run of that id, unless it is a session's and the
 * session has gone on in later runs.
 *
 * <p>A session changes runs in two commits: the old run ends as continued, and then the new one is
 * created. What the new run takes over follows from the old one alone, so whoever finds it missing
 * creates it.
 *
 * @param wanted the session as the caller would create it, or null to take whatever is there
 */
record Addressee(Engine engine, RunKey key, @Nullable RunSetup wanted) {
  /** Something that is done under the run's lock. */
  @FunctionalInterface
  interface Action {
    void on(RunLoop loop, Masker masker);
  }

  /** What is known of a run after a visit. It has a next run only if it has been continued. */
  private record Visit(Run run, Optional<RunId> next) {}

  /** The newest run as it stands. */
  Run newest() {
    return visitNewest(loop -> () -> check(loop.state().setup()));
  }

  Run change(Action action) {
    return visitNewest(
        loop -> {
          Masker masker = loop.masker();
          return () -> {
            check(loop.state().setup());
            action.on(loop, masker);
          };
        });
  }

  /** Durably adds a signal, or the end of a child. */
  Run signal(Mail mail) {
    return change(
        (loop, masker) -> {
          if (!mail.isFromChild()) {
            loop.answer(answers -> answers.mail().receive(mail.masked(masker::mask)));
          } else if (!loop.state().status().isFinished() && loop.state().cancellation().isEmpty()) {
            loop.answers().mail().receive(mail.masked(masker::mask));
            loop.advance();
          }
        });
  }

  /**
   * Durably adds a message, and creates its session if need be.
   *
   * @param admit gives the first event for a flow that the session does not have yet
   */
  Run send(Mail message, Function<RunSetup, RunEvent.Started> admit) {
    return visitNewest(
        loop -> {
          Optional<RunSetup> current =
              loop.locked(
                  () -> loop.exists() ? Optional.of(loop.state().setup()) : Optional.empty());
          RunEvent.Started admitted =
              toAdmit(current, engine.store().journal()).map(admit).orElse(null);
          Masker masker =
              admitted == null
                  ? loop.masker()
                  : new Admission(admitted.setup(), engine.plans(), engine.settings()).masker();
          return () -> {
            if (admitted != null && !loop.exists()) {
              loop.create(admitted, engine.plans().catalog(admitted.setup().plan()));
            }
            receive(loop, message.masked(masker::mask), admitted);
          };
        });
  }

  /**
   * What must be admitted before a message comes to a session that is like this, or does not exist.
   */
  Optional<RunSetup> toAdmit(Optional<RunSetup> current, Journal journal) {
    current.ifPresent(this::check);
    if (wanted == null) {
      return Optional.empty();
    } else if (current.isEmpty()) {
      engine.checkBacklog(key.tenant(), journal);
      return Optional.of(wanted);
    } else if (isBounded(current.get()) && !isBounded(wanted)) {
      // One handle that was made from the bare agent would otherwise lift them for good.
      throw new WritException(
          ErrorCode.RUN_CONFLICT,
          "Session %s has rules or a budget, and this handle's flow has neither. Make the handle from the flow that has them, or with writ.session(id). To lift them, give a flow with a high budget."
              .formatted(key.id()));
    }
    return current
        .filter(run -> Rollover.differs(wanted, run))
        .map(run -> Rollover.within(wanted, run));
  }

  private static boolean isBounded(RunSetup run) {
    return run.plan().policy().hasRules() || !run.plan().budget().limits().isEmpty();
  }

  private void receive(RunLoop loop, Mail message, RunEvent.@Nullable Started admitted) {
    RunState state = loop.state();
    check(state.setup());
    checkMessage(requireNonNullElse(wanted, state.setup()), message);
    MailAnswers mail = loop.answers().mail();
    boolean isNew = !MailAnswers.isRepeat(state, message);
    mail.receive(message);
    if (isNew && admitted != null && Rollover.differs(admitted.setup(), state.setup())) {
      mail.redeploy(admitted);
    }
    loop.resume();
  }

  /** Refuses a message that a session's flow cannot take. */
  static void checkMessage(RunSetup run, Mail message) {
    requireSession(run);
    run.plan().bind(run.inputs(message.value(), JsonArray.of(List.of())));
  }

  static void requireSession(RunSetup run) {
    if (!run.isSession()) {
      throw noSession(run.id());
    }
  }

  static WritException noSession(RunId id) {
    return new WritException(
        ErrorCode.RUN_CONFLICT, "Run " + id + " exists, and is no session. Use another id.");
  }

  /** The function gets each run without its lock, and what it gives is run under the newest's. */
  private Run visitNewest(Function<RunLoop, Runnable> prepare) {
    RunId before = null;
    for (RunId id = lastKnown(); ; ) {
      RunId previous = before;
      Visit visit = engine.with(at(id), loop -> visit(loop, previous, prepare));
      if (visit.next().isEmpty()) {
        return remember(visit.run());
      }
      before = id;
      id = skipTo(visit.next().get(), engine.store().journal(), previous == null);
    }
  }

  private Visit visit(RunLoop loop, @Nullable RunId previous, Function<RunLoop, Runnable> prepare) {
    if (previous != null && !loop.locked(loop::exists)) {
      RunSetup next = Rollover.after(engine.read(at(previous)).state(), engine.plans()::restore);
      TenantRuns.act(
          loop,
          () -> {
            if (!loop.exists()) {
              loop.create(
                  new RunEvent.Started(next, Environment.current(), null),
                  engine.plans().catalog(next.plan()));
              loop.answer(answers -> {});
            }
          });
    }
    boolean passed = loop.locked(() -> loop.exists() && nextOf(loop.state()).isPresent());
    Runnable action = passed ? () -> {} : prepare.apply(loop);
    return loop.locked(
        () -> {
          Optional<RunId> next = loop.exists() ? nextOf(loop.state()) : Optional.empty();
          if (next.isEmpty()) {
            action.run();
          }
          return new Visit(loop.committed(TenantRuns.viewsOf(engine, loop.key())), next);
        });
  }

  WritException notFound() {
    return new WritException(ErrorCode.NOT_FOUND, "There is no run " + key + " in this store.");
  }

  /**
   * A private copy of the newest run, read only through this journal. It is empty if there is none.
   */
  History newest(Journal journal) {
    Function<RunId, History> read =
        id ->
            StoredRuns.restore(
                key.tenant(), id, journal.read(key.tenant(), id), engine.plans()::restore);
    History history = read.apply(lastKnown());
    for (boolean first = true;
        !history.links().isEmpty() && nextOf(history.state()).isPresent();
        first = false) {
      History next = read.apply(skipTo(nextOf(history.state()).orElseThrow(), journal, first));
      if (next.links().isEmpty()) {
        break;
      }
      history = next;
    }
    return history;
  }

  static Optional<RunId> nextOf(RunState state) {
    return state.session().filter(SessionState::isContinued).map(session -> session.part().next());
  }

  private RunId lastKnown() {
    return engine.sessions().getOrDefault(key, key.id());
  }

  private Run remember(Run run) {
    if (!run.id().equals(key.id())) {
      engine.sessions().put(key, run.id());
    }
    return run;
  }

  /** The index knows a session's newest run, which saves reading all those in between. */
  private RunId skipTo(RunId next, Journal journal, boolean search) {
    if (!search || !journal.keepsIndex()) {
      return next;
    }

    Stream<RunId> indexed =
        journal.find(RunQuery.all().tenant(key.tenant()).parent(key.id())).stream()
            .map(RunSummary::id)
            .filter(id -> SessionPart.sessionOf(id).equals(key.id()));
    return Stream.concat(Stream.of(next), indexed)
        .max(Comparator.comparingInt(SessionPart::numberOf))
        .orElseThrow();
  }

  /** Refuses a run that is not the caller's session. */
  void check(RunSetup run) {
    boolean foreign =
        !run.id().equals(key.id())
            && !(run.isSession() && SessionPart.sessionOf(key.id()).equals(run.address()));
    if (foreign) {
      throw new WritException(
          ErrorCode.RUN_CONFLICT,
          "Session %s goes on under the id %s, which another run has. Use a session with a new id."
              .formatted(key.id(), run.id()));
    } else if (wanted != null) {
      requireSession(run);
      Set<String> shared = new HashSet<>(run.givenContext().members().keySet());
      shared.retainAll(wanted.givenContext().members().keySet());
      Admission.checkSame(run.id(), identity(run, shared), identity(wanted, shared));
    }
  }

  private static JsonObject identity(RunSetup run, Set<String> contextNames) {
    return Json.object()
        .with("flow", run.plan().name())
        .with("mode", run.mode().toString())
        .with(
            "context",
            contextNames.stream().collect(Collectors.toMap(name -> name, run.givenContext()::get)));
  }

  private RunKey at(RunId id) {
    return new RunKey(key.tenant(), id);
  }
}
