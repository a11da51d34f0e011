package dev.writ.core.derive;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.AdmissionFacts;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.flow.Limits;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says when an idle session goes on in a new run, and what that run takes over. */
public final class Rollover {
  /** The part of {@link Limits#runBytes} past which a session's run is large. */
  private static final int SHARE_OF_LIMIT = 64;

  private Rollover() {}

  /**
   * A run is not large before it has outgrown its first event, which holds what it took over. So
   * all that is ever taken over is at most as large as the session.
   *
   * @param wanted the flow and the settings that the next message is to meet
   */
  public static boolean isDue(History history, RunSetup wanted, Limits limits) {
    RunState state = history.state();
    RunSetup run = state.setup();
    return state.takesMessage()
        && (!settingsOf(run, run).equals(settingsOf(wanted, run))
            || state.bytes()
                > Math.max(
                    limits.runBytes() / SHARE_OF_LIMIT,
                    history.links().get(0).packed().byteSize()));
  }

  private static List<Object> settingsOf(RunSetup wanted, RunSetup last) {
    return List.of(
        wanted.plan().toJson(),
        wanted.given(),
        context(wanted, last),
        Optional.ofNullable(wanted.workspace()),
        wanted.facts().shadowsGuard(),
        Optional.ofNullable(expiry(wanted, last)));
  }

  /** A deploy may add values to the context. None that the session has can change. */
  private static JsonObject context(RunSetup wanted, RunSetup last) {
    Map<String, JsonValue> values = new HashMap<>(wanted.givenContext().members());
    values.putAll(last.givenContext().members());
    return JsonObject.of(values);
  }

  private static @Nullable Duration expiry(RunSetup wanted, RunSetup last) {
    Duration asked = requireNonNull(wanted.lineage().session()).expiresAfter();
    return asked != null ? asked : requireNonNull(last.lineage().session()).expiresAfter();
  }

  /** The run that follows one which has been continued. It is yet to be admitted. */
  public static RunSetup after(RunState last, RunSetup wanted, @Nullable PolicyValue ceiling) {
    RunSetup old = last.setup();
    SourceRun source = new SourceRun(last, List.of());
    SessionPart part = nextPart(last, wanted);
    Lineage lineage =
        new Lineage(
            null,
            source.seen(wanted),
            keyedWrites(last),
            Set.of(),
            List.of(),
            source.spent(),
            source.raised(wanted.plan().budget()),
            part,
            null);
    return new RunSetup(
        old.tenant(),
        part.idOf(part.number()),
        old.mode(),
        wanted.plan(),
        wanted.given(),
        context(wanted, old),
        last.approvals().starters(),
        wanted.workspace(),
        AdmissionFacts.nothing(
            wanted.facts().allowsDeprecated(),
            wanted.facts().shadowsGuard(),
            last.generations().known()),
        ceiling == null ? last.ceiling() : ceiling,
        lineage,
        Behaviour.CURRENT);
  }

  private static SessionPart nextPart(RunState last, RunSetup wanted) {
    SessionState session = last.session().orElseThrow();
    SessionPart part = session.part();
    // A provider's signature on its reasoning covers the instructions and the tools.
    boolean samePlan = wanted.plan().toJson().equals(last.setup().plan().toJson());
    JsonArray conversation =
        samePlan
            ? session.conversation()
            : JsonArray.of(
                session.conversation().items().stream()
                    .map(message -> Message.fromJson(message).withoutRaw().toJson())
                    .toList());
    return new SessionPart(
        part.session(),
        part.number() + 1,
        expiry(wanted, last.setup()),
        conversation,
        Stream.concat(
                part.said().stream(), session.turns().stream().map(turn -> turn.message().value()))
            .toList(),
        Map.copyOf(last.mailbox().received()),
        last.mailbox().all().stream().filter(mail -> !mail.isFromChild()).toList());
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
