package dev.writ.core.host;

import static java.util.Objects.requireNonNull;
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
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The run that an id stands for now. That is the run of that id, unless it is a session's and the
 * session has gone on in later runs.
 *
 * <p>A session changes runs only while it is idle, and in two commits: the old run ends as
 * continued, and then the new one is created with the message. What the new run takes over follows
 * from the old one alone, so after a crash between the two, whoever comes next creates it.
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

  /** Durably adds a message, a signal or the end of a child. */
  Run receive(Mail mail) {
    return change(
        mail.isMessage() ? mail : null,
        (loop, masker) -> {
          if (mail.isMessage()) {
            checkMessage(loop.state().setup(), mail);
            loop.answers().mail().receive(mail.masked(masker::mask));
            loop.resume();
          } else if (!mail.isFromChild()) {
            loop.answer(answers -> answers.mail().receive(mail.masked(masker::mask)));
          } else if (!loop.state().status().isFinished() && loop.state().cancellation().isEmpty()) {
            loop.answers().mail().receive(mail.masked(masker::mask));
            loop.advance();
          }
        });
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

  Run change(Action change) {
    return change(null, change);
  }

  private Run change(@Nullable Mail message, Action change) {
    RunId before = null;
    for (RunId id = lastKnown(); ; ) {
      RunId previous = before;
      Visit visit = engine.with(at(id), loop -> visit(loop, previous, message, change));
      if (visit.next().isEmpty()) {
        return remember(visit.run());
      }
      before = id;
      id = skipTo(visit.next().get(), engine.store().journal(), previous == null);
    }
  }

  private Visit visit(
      RunLoop loop, @Nullable RunId previous, @Nullable Mail message, Action change) {
    Admission admission = loop.locked(loop::exists) ? null : admission(previous, message);
    RunEvent.Started started =
        admission == null ? null : admission.admit(new TenantRuns(key.tenant(), engine), null);
    Masker masker = admission == null ? loop.masker() : admission.masker();
    return loop.locked(
        () -> {
          if (started != null && !loop.exists()) {
            loop.create(started, requireNonNull(admission).catalog());
          }
          check(loop.state().setup());
          if (message != null && loop.state().setup().isSession()) {
            MailAnswers mail = loop.answers().mail();
            if (!MailAnswers.isRepeat(loop.state(), message.masked(masker::mask))
                && Rollover.isDue(
                    loop.history(),
                    requireNonNullElse(wanted, loop.state().setup()),
                    engine.settings().limits())) {
              mail.close(RunEvent.Closing.CONTINUED, null);
            }
          }
          Optional<RunId> next = nextOf(loop.state());
          if (next.isEmpty()) {
            change.on(loop, masker);
          }
          return new Visit(loop.committed(TenantRuns.viewsOf(engine, loop.key())), next);
        });
  }

  /**
   * For a run that does not exist: a session's first, or the one after a run that was continued.
   */
  private Admission admission(@Nullable RunId previous, @Nullable Mail message) {
    RunSetup run = wanted;
    if (previous != null) {
      RunState last = engine.read(at(previous)).state();
      run =
          Rollover.after(
              last, requireNonNullElse(wanted, last.setup()), engine.settings().ceiling());
    } else if (run == null || message == null) {
      throw notFound();
    } else {
      engine.checkBacklog(key.tenant(), engine.store().journal());
    }
    return new Admission(run, engine.plans(), engine.settings());
  }

  WritException notFound() {
    return new WritException(ErrorCode.NOT_FOUND, "There is no run " + key + " in this store.");
  }

  /** The newest run as it stands. Looking creates nothing. */
  Run newest() {
    Run last = null;
    for (RunId id = lastKnown(); ; ) {
      Optional<Visit> visit =
          engine.with(
              at(id),
              loop ->
                  loop.locked(
                      () -> {
                        if (!loop.exists()) {
                          return Optional.empty();
                        }
                        check(loop.state().setup());
                        return Optional.of(
                            loop.committed(
                                history ->
                                    new Visit(
                                        TenantRuns.viewsOf(engine, loop.key()).apply(history),
                                        nextOf(history.state()))));
                      }));
      if (visit.flatMap(Visit::next).isEmpty()) {
        return remember(
            visit.isPresent()
                ? visit.get().run()
                : Optional.ofNullable(last).orElseThrow(this::notFound));
      }
      id = skipTo(visit.get().next().orElseThrow(), engine.store().journal(), last == null);
      last = visit.get().run();
    }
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

  private static Optional<RunId> nextOf(RunState state) {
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
    Pattern part = Pattern.compile(Pattern.quote(key.id() + SessionPart.INFIX) + "[0-9]+");
    Stream<RunId> indexed =
        journal.find(RunQuery.all().tenant(key.tenant()).parent(key.id())).stream()
            .map(RunSummary::id)
            .filter(id -> part.matcher(id.value()).matches());
    return Stream.concat(Stream.of(next), indexed)
        .max(Comparator.<RunId>comparingInt(id -> id.value().length()).thenComparing(RunId::value))
        .orElseThrow();
  }

  /** Refuses a run that is not the caller's session. */
  void check(RunSetup run) {
    boolean foreign =
        !run.id().equals(key.id())
            && !(run.isSession() && key.id().value().startsWith(run.address().value()));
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
