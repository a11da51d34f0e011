package dev.writ.core.derive;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.EventCodec;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.internal.Messages;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what a session takes over when it goes on in a new run. */
public final class Rollover {
  private Rollover() {}

  /** Whether a sender's flow or settings are not those of the session's run. */
  public static boolean differs(RunSetup wanted, RunSetup run) {
    return !settingsOf(within(wanted, run)).equals(settingsOf(run));
  }

  private static List<Object> settingsOf(RunSetup run) {
    return List.of(
        run.plan().toJson(),
        run.given(),
        run.givenContext(),
        Optional.ofNullable(run.workspace()),
        run.facts().shadowsGuard(),
        Optional.ofNullable(expiry(run)));
  }

  private static @Nullable Duration expiry(RunSetup run) {
    return requireNonNull(run.lineage().session()).expiresAfter();
  }

  /** What a sender wants, with the context and the expiry that the session has and it left out. */
  public static RunSetup within(RunSetup wanted, RunSetup run) {
    Map<String, JsonValue> context = new HashMap<>(wanted.givenContext().members());
    context.putAll(run.givenContext().members());
    SessionPart part =
        SessionPart.first(run.address(), expiry(wanted) == null ? expiry(run) : expiry(wanted));
    return new RunSetup(
        run.tenant(),
        run.address(),
        run.mode(),
        wanted.plan(),
        wanted.given(),
        JsonObject.of(context),
        wanted.workspace(),
        wanted.facts(),
        wanted.ceiling(),
        Lineage.NONE.in(part));
  }

  /**
   * The run that follows one which has been continued. It takes what was fixed when its flow was
   * admitted, so any node can create it, even one that lacks the flow's code.
   */
  public static RunSetup after(RunState last, Function<JsonObject, PlanValue> plans) {
    RunSetup old = last.setup();
    SessionState session = last.session().orElseThrow();
    RunSetup next =
        session
            .redeployed()
            .map(event -> within(EventCodec.setupOf(event, old, plans), old))
            .orElse(old);
    SourceRun source = new SourceRun(last, List.of());
    SessionPart part = nextPart(last, session, next);
    Lineage lineage =
        new Lineage(
            null,
            source.seen(next),
            keyedWrites(last),
            Set.of(),
            List.of(),
            source.spent(),
            source.raised(next.plan().budget()),
            part,
            null,
            last.reservations().keys().forSuccessor());
    return new RunSetup(
        old.tenant(),
        session.part().next(),
        old.mode(),
        next.plan(),
        next.given(),
        next.givenContext(),
        last.approvals().starters(),
        next.workspace(),
        next.facts().inGeneration(last.generations().known()),
        session.redeployed().isPresent() && next.ceiling() != null
            ? next.ceiling()
            : Optional.ofNullable(last.ceiling()).orElse(old.ceiling()),
        lineage,
        Behaviour.CURRENT);
  }

  private static SessionPart nextPart(RunState last, SessionState session, RunSetup next) {
    SessionPart part = session.part();
    // A provider's signature on its reasoning covers the instructions and the tools.
    boolean isSame =
        next.plan().toJson().equals(last.setup().plan().toJson())
            && next.facts().descriptions().equals(last.setup().facts().descriptions());
    JsonArray conversation =
        isSame
            ? session.conversation()
            : JsonArray.of(
                session.conversation().items().stream()
                    .map(message -> Messages.withoutRaw(Message.fromJson(message)).toJson())
                    .toList());
    return new SessionPart(
        part.session(),
        part.number() + 1,
        expiry(next),
        conversation,
        Stream.concat(
                part.said().stream(), session.turns().stream().map(turn -> turn.message().value()))
            .toList(),
        Map.copyOf(last.mailbox().received()),
        last.mailbox().all().stream().filter(mail -> !mail.isFromChild()).toList(),
        last.relatives().childrenOfAllParts(),
        session.closing().isPresent());
  }

  /** The calls that have used up a business key. */
  private static List<Lineage.Write> keyedWrites(RunState last) {
    Stream<Lineage.Write> own =
        last.calls().all().stream()
            .filter(
                call ->
                    !call.authorization().businessKey().isEmpty()
                        && call.dispatches() > 0
                        && requireNonNull(call.outcome()).mayHaveChanged())
            .map(
                call ->
                    new Lineage.Write(
                        call.step(),
                        call.tool(),
                        call.call().inputDigest(),
                        call.idempotencyKey(),
                        call.authorization().businessKey(),
                        call.input(),
                        call.outcome(),
                        "",
                        ""));
    return Stream.concat(last.setup().lineage().writes().stream(), own).toList();
  }
}
