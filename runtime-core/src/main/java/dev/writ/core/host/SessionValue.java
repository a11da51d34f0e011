package dev.writ.core.host;

import dev.writ.RunRequest;
import dev.writ.Session;
import dev.writ.core.document.Names;
import dev.writ.core.envelope.EnvelopeFile;
import dev.writ.core.event.Actor;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Mail;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.journal.Link;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.SessionTurn;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a session.
 *
 * @param request null for a handle that takes the session's flow as it is
 */
record SessionValue(
    TenantRuns owner, RunId id, @Nullable RunRequest request, @Nullable Duration idle)
    implements Session {
  /** It leaves room for the number in the id of a later run. */
  private static final int MAX_ID = 110;

  SessionValue {
    if (id.value().length() > MAX_ID || !SessionPart.sessionOf(id).equals(id)) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "A session's id has at most %s characters, and does not end in '%s' and a number, as those of its later runs do."
              .formatted(MAX_ID, SessionPart.INFIX));
    }
  }

  @Override
  public Session expiresAfter(Duration time) {
    if (request == null || time.toSeconds() < 1 || time.toDays() > 36_500) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A session expires after a second to a hundred years, which is set on a handle that has its agent or flow.");
    }
    return new SessionValue(owner, id, request, time.truncatedTo(ChronoUnit.MILLIS));
  }

  private @Nullable RunSetup wanted() {
    if (request == null) {
      return null;
    }
    RunSetup run = owner.admission(request, Lineage.NONE.in(SessionPart.first(id, idle))).run();
    if (!run.plan().inputs().containsKey(SessionPart.PROMPT)
        || run.given().find(SessionPart.PROMPT).isPresent()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A session gives each message to flow %s as its input 'prompt'. Declare that input, and leave it out of the request."
              .formatted(run.plan().name()));
    } else if (run.plan().compensatesOnFailure()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Flow %s has onFailure: compensate, and a session undoes no turn. Start that work as a child run."
              .formatted(run.plan().name()));
    }
    return run;
  }

  private Addressee addressee() {
    return owner.addressee(id, wanted());
  }

  @Override
  public Run send(String messageId, Object message) {
    return send(messageId, message, (Actor) null);
  }

  @Override
  public Run send(String messageId, Object message, String actor) {
    return send(messageId, message, new Actor(actor, ""));
  }

  private Run send(String messageId, Object message, @Nullable Actor by) {
    Mail mail = new Mail(Mail.MESSAGE, messageId, owner.payload("The message", message), by);
    RunSetup wanted = wanted();
    if (wanted != null) {
      Addressee.checkMessage(wanted, mail);
    }
    return owner.post(id, wanted, mail);
  }

  @Override
  public Run run() {
    Run run = addressee().newest();
    if (run.session().isEmpty()) {
      throw Addressee.noSession(id);
    }
    return run;
  }

  @Override
  public Run await() {
    owner.refuseAwaitInTransaction(id);
    return run().await();
  }

  @Override
  public Run await(Duration timeout) {
    owner.refuseAwaitInTransaction(id);
    return run().await(timeout);
  }

  /** The runs from the newest back, each read when it is needed. */
  private Stream<Run> newestFirst() {
    return Stream.iterate(
            Optional.of(run()),
            Optional::isPresent,
            run -> ((RunValue) run.orElseThrow()).earlierPart().map(owner::run))
        .map(Optional::orElseThrow);
  }

  @Override
  public List<Run> runs() {
    List<Run> all = new ArrayList<>(newestFirst().toList());
    Collections.reverse(all);
    return List.copyOf(all);
  }

  @Override
  public SessionTurn turn(String messageId) {
    return newestFirst()
        .flatMap(run -> run.turns().stream())
        .filter(turn -> turn.messageId().equals(messageId))
        .findFirst()
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.NOT_FOUND,
                    "Session %s has had no message '%s'.".formatted(id, Names.brief(messageId))));
  }

  @Override
  public Run close(String actor, String reason) {
    Actor by = new Actor(actor, reason);
    return addressee()
        .change(
            (loop, masker) -> {
              Addressee.requireSession(loop.state().setup());
              loop.answer(
                  answers ->
                      answers.mail().close(RunEvent.Closing.CLOSED, by.masked(masker::mask)));
            });
  }

  private List<List<Link>> links() {
    return runs().stream().map(run -> ((RunValue) run).links()).toList();
  }

  @Override
  public void export(Path file) {
    EnvelopeFile.writeAll(links(), file, null);
  }

  @Override
  public void export(OutputStream out) throws IOException {
    for (List<Link> run : links()) {
      EnvelopeFile.write(run, out, null);
    }
  }

  @Override
  public String toString() {
    return "session " + id;
  }
}
