package dev.writ.cli;

import dev.writ.Session;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.SessionTurn;
import dev.writ.server.internal.RunLimits;
import dev.writ.spi.AtomicFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * A handle on a session of a running host.
 *
 * @param terms what each message says of the flow. It is empty if the session keeps its own.
 */
record RemoteSession(RemoteRuns owner, Link link, RunId id, JsonObject terms) implements Session {
  @Override
  public Session expiresAfter(Duration idle) {
    return new RemoteSession(owner, link, id, terms.with("expiresAfter", idle.toMillis() + "ms"));
  }

  @Override
  public Run send(String messageId, Object message) {
    return owner.post(
        path("/messages"), terms.with("messageId", messageId).with("message", Json.from(message)));
  }

  @Override
  public Run send(String messageId, Object message, String actor) {
    owner.refuseAnother(actor);
    return send(messageId, message);
  }

  @Override
  public Run run() {
    return owner.runIn(newest());
  }

  @Override
  public Run await() {
    link.await(checkedPath(""));
    return run();
  }

  /** The host waits in whole seconds, so the timeout is rounded up. */
  @Override
  public Run await(Duration timeout) {
    if (!link.await(checkedPath(""), timeout)) {
      throw new WritException(
          ErrorCode.TIMEOUT,
          "Session " + id + " has not answered within " + timeout + ". Its turn goes on.");
    }
    return run();
  }

  @Override
  public List<Run> runs() {
    return link.get(checkedPath("/envelope"), body -> Envelope.read(body, RunLimits.HIGHEST))
        .runs();
  }

  @Override
  public SessionTurn turn(String messageId) {
    return RemoteValues.turn(link.get(checkedPath("/turn?messageId=" + Link.encode(messageId))));
  }

  @Override
  public Run close(String actor, String reason) {
    return owner.post(checkedPath("/close"), owner.why(actor, reason));
  }

  @Override
  public void export(Path file) {
    try {
      AtomicFile.<IOException>replace(file, this::export);
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Could not write the envelope to " + file + ": " + e.getMessage(),
          e);
    }
  }

  @Override
  public void export(OutputStream out) throws IOException {
    out.write(link.get(checkedPath("/envelope"), InputStream::readAllBytes));
  }

  private String path(String rest) {
    return "/sessions/" + id + rest;
  }

  /** Only the route for messages takes the terms, so before any other they are checked here. */
  private String checkedPath(String rest) {
    if (!terms.members().isEmpty()) {
      newest();
    }
    return path(rest);
  }

  private JsonObject newest() {
    JsonObject run = link.get(path(""));
    if (differ(terms, run, List.of("flow", "mode"))
        || differ(context(terms), context(run), context(run).members().keySet())) {
      throw new WritException(
          ErrorCode.RUN_CONFLICT,
          "Session " + id + " has another flow, mode or context. Use another id.");
    }
    return run;
  }

  private static boolean differ(JsonObject wanted, JsonObject found, Collection<String> names) {
    return names.stream()
        .anyMatch(
            name -> wanted.find(name).isPresent() && !wanted.get(name).equals(found.get(name)));
  }

  private static JsonObject context(JsonObject json) {
    return json.find("context").orElse(JsonObject.EMPTY).asObject();
  }
}
