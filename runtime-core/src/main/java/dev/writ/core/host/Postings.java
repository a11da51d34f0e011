package dev.writ.core.host;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.MailAnswers;
import dev.writ.core.event.Actor;
import dev.writ.core.event.Mail;
import dev.writ.core.event.Posting;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.error.WritException;
import dev.writ.run.Run;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.spi.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a start, a message or a signal a part of the host's transaction.
 *
 * <p>The request goes to the store's inbox on the transaction's own connection, and so locks no
 * run. Where that cannot be, it stays in memory until the commit. Either way it is first tried on a
 * private copy of its run, so that the caller hears of a refusal while it can still roll back.
 */
final class Postings {
  private final Engine engine;
  private final RunKey key;
  private final Transactions transactions;
  private final Transaction transaction;

  /** The store on the transaction's connection. Nothing here may use another, or a run's lock. */
  private final Optional<Store> joined;

  /**
   * A run with the requests that have yet to reach it.
   *
   * @param certain its setup, if it exists whenever this transaction commits. A request in memory
   *     may belong to an outer transaction, which can still roll back.
   */
  private record Standing(History history, Optional<RunSetup> certain) {}

  Postings(Engine engine, RunKey key, Transactions transactions, Transaction transaction) {
    this.engine = engine;
    this.key = key;
    this.transactions = transactions;
    this.transaction = transaction;
    this.joined =
        transaction
            .connection()
            .filter(unused -> engine.store().inbox().isPresent())
            .map(engine.store()::joining);
  }

  Run start(Admission admission, @Nullable Actor by) {
    Standing standing = asItWouldStand();
    History history = standing.history();
    if (standing.certain().isPresent()) {
      Admission.checkSame(admission.run(), history.state().setup());
      return view(history);
    }
    engine.checkBacklog(key.tenant(), journal());
    Posting posting = new Posting(admission.started(by), null);
    tryOn(history, posting);
    return post(posting, history);
  }

  /** The sender admits a new flow, since the node that delivers the message may lack its code. */
  Run receive(@Nullable RunSetup wanted, Mail mail) {
    Standing standing = asItWouldStand();
    History history = standing.history();
    Optional<RunSetup> current = setupOf(history);
    Addressee addressee = new Addressee(engine, key, wanted);
    Optional<RunSetup> fresh = addressee.toAdmit(standing.certain(), journal());
    Admission admission =
        new Admission(
            fresh.or(() -> current).orElseThrow(addressee::notFound),
            engine.plans(),
            engine.settings());
    Posting posting =
        new Posting(
            fresh.isPresent() ? admission.started(null) : null,
            mail.masked(admission.masker()::mask));
    tryOn(history, posting);
    return post(posting, history);
  }

  private Journal journal() {
    return joined.orElse(engine.store()).journal();
  }

  /** The inbox is read first, so a request that is being delivered is in one place or in both. */
  private Standing asItWouldStand() {
    List<Posting> earlier =
        joined.isEmpty()
            ? transactions.uncommitted(key)
            : joined.get().inbox().orElseThrow().of(key.tenant(), key.id()).stream()
                .map(item -> Posting.decode(item, engine.plans()::restore))
                .toList();
    History history = new Addressee(engine, key, null).newest(journal());
    Optional<RunSetup> stored = setupOf(history);
    for (Posting posting : earlier) {
      try {
        tryOn(history, posting);
      } catch (WritException refused) {
        // That request is going to be set aside, and has no bearing on this one.
      }
    }
    return new Standing(history, joined.isEmpty() ? stored : setupOf(history));
  }

  private static Optional<RunSetup> setupOf(History history) {
    return history.links().isEmpty() ? Optional.empty() : Optional.of(history.state().setup());
  }

  private void tryOn(History history, Posting posting) {
    RunEvent.Started start = posting.start();
    Mail mail = posting.mail();
    if (history.links().isEmpty()) {
      if (start == null) {
        throw new Addressee(engine, key, null).notFound();
      }
      history.append(start, engine.settings().now());
    }
    RunState state = history.state();
    if (mail == null) {
      Admission.checkSame(requireNonNull(start).setup(), state.setup());
      return;
    }
    new Addressee(engine, key, start == null ? null : start.setup()).check(state.setup());
    if (mail.isMessage() && start == null) {
      Addressee.checkMessage(state.setup(), mail);
    }
    if (!MailAnswers.isRepeat(state, mail)
        && state.session().filter(SessionState::isContinued).isEmpty()) {
      MailAnswers.check(state, mail);
      history.append(new RunEvent.Received(mail), engine.settings().now());
    }
  }

  private Run post(Posting posting, History history) {
    joined.ifPresent(
        store -> store.inbox().orElseThrow().add(key.tenant(), key.id(), posting.encode()));
    transactions.add(
        transaction,
        key,
        posting,
        joined.isPresent() ? engine.inbox()::nudge : () -> deliver(engine, key, posting));
    return view(history);
  }

  private Run view(History history) {
    return new RunValue(
        history,
        timeout -> {
          transactions.refuseAwait(key);
          engine.inbox().drain(key);
          Run run = new Addressee(engine, key, null).newest();
          return timeout == null ? run.await() : run.await(timeout);
        },
        engine.settings().generation());
  }

  /** Gives a request whose transaction has committed to its run. */
  static void deliver(Engine engine, RunKey key, Posting posting) {
    RunEvent.Started start = posting.start();
    Mail mail = posting.mail();
    TenantRuns runs = new TenantRuns(key.tenant(), engine);
    Supplier<RunEvent.Started> admitted =
        () -> {
          Releases.hold(runs, requireNonNull(start).setup());
          return start;
        };
    if (mail == null) {
      runs.create(requireNonNull(start).setup(), admitted);
    } else if (mail.isMessage()) {
      new Addressee(engine, key, start == null ? null : start.setup())
          .send(mail, unused -> admitted.get());
    } else {
      new Addressee(engine, key, null).signal(mail);
    }
  }
}
