package dev.writ.mcp;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.tool.Access;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One tool of a server, and what each way of failing proves about a call.
 *
 * <p>Every dispatch lists the tool before it calls it. That holds the server to the schema which
 * the run pinned, and finds a dead connection while it is still harmless to replace. The call
 * itself is sent once: whether it goes out again is for the engine to decide, by its kind.
 */
record RemoteTool(
    Sessions sessions, Server server, String member, String nameAtServer, EffectKind kind) {
  private static final int MAX_ROUNDS = 10;
  private static final Duration ROUND_PAUSE = Duration.ofMillis(100);
  private static final int MAX_QUOTE_CHARS = 4000;
  private static final int MAX_NAMES_SHOWN = 50;

  /** Asks a session for tools, among which is this one if the server has it. */
  private interface Lister {
    Map<String, JsonObject> list(Session session) throws IOException, InterruptedException;
  }

  /** The tool as a session has just listed it. The lease must be closed. */
  private record Found(
      Sessions.Lease lease, JsonObject schema, String about, Optional<Mirror> mirror) {}

  Tool<JsonValue> tool() {
    return Tool.of(name(), kind, Json.object().with("type", "object"), this::call)
        .returns(Results.schema())
        .discovery(this::describe)
        .resolver(server.endpoint())
        .secrets(server.endpoint().secrets().toArray(Secret[]::new));
  }

  private String name() {
    return "mcp:" + server.name() + "/" + member;
  }

  private ToolDescription describe(Access access) throws InterruptedException {
    Found found = find(access, session -> session.listForStart(nameAtServer, access));
    found.lease().close();
    JsonValue schema = Schemas.usable(found.schema());
    Optional<Failure> fault = Schemas.fault(schema);
    if (fault.isPresent()) {
      throw new WritException(
          fault.get().code(), name() + " cannot be used. " + quote(fault.get().message(), access));
    }
    return ToolDescription.of(name(), found.about(), schema);
  }

  private JsonValue call(JsonValue arguments, ToolCall call)
      throws IOException, InterruptedException {
    Found found = find(call, session -> session.list(Optional.of(nameAtServer), call));
    try (Sessions.Lease lease = found.lease()) {
      if (!isPinned(found.schema(), call)) {
        throw ToolException.notApplied(
                "%s has changed the schema of %s since the run started. Restore the server, or start a new run."
                    .formatted(server, nameAtServer))
            .withCode(ErrorCode.TOOL_CHANGED);
      }
      Map<String, String> headers =
          found.mirror().map(mirror -> mirror.headers(nameAtServer, arguments)).orElse(Map.of());
      JsonObject result = complete(lease.session(), arguments, headers, call);
      if (Results.isError(result)) { // That does not prove that nothing happened.
        throw ToolException.failed(name() + " failed: " + quote(Results.text(result), call));
      }
      return Results.output(result, call);
    }
  }

  /**
   * A schema that repeats a secret, as a default might, was pinned with the mask in its place. A
   * run from 0.1.0 has pinned its formats under their own name.
   */
  private static boolean isPinned(JsonObject schema, ToolCall call) {
    JsonValue pinned = call.description().input();
    return schema.equals(pinned)
        || call.mask(Schemas.usable(schema).toString()).equals(Schemas.usable(pinned).toString());
  }

  /** Nothing has been called yet, so a connection that has gone stale is replaced, once. */
  private Found find(Access access, Lister lister) throws InterruptedException {
    try {
      for (boolean first = true; ; first = false) {
        Sessions.Lease lease = sessions.lease(server, access);
        boolean reused = lease.session().isOpen();
        Found found = null;
        try {
          lease.session().open(access);
          found = read(lease, lister.list(lease.session()));
          return found;
        } catch (InterruptedIOException e) {
          throw new InterruptedException();
        } catch (IOException e) {
          lease.giveUp();
          Optional<Duration> outage = Rejection.outage(e);
          if (outage.isPresent()) {
            throw ToolException.unavailable(String.valueOf(e.getMessage()), outage.get());
          } else if (!first || !reused) {
            throw new WritException(ErrorCode.TOOL_FAILED, String.valueOf(e.getMessage()), e);
          }
        } finally {
          if (found == null) {
            lease.close();
          }
        }
      }
    } catch (WritException e) {
      String why =
          server + " cannot provide " + nameAtServer + ". " + quote(e.failure().message(), access);
      Duration delay =
          e instanceof ToolException known
              ? known.retryAfter().orElse(Duration.ZERO)
              : Duration.ZERO;
      throw e.code().equals(ErrorCode.TOOL_UNAVAILABLE)
          ? ToolException.unavailable(why, delay)
          : ToolException.notApplied(why).withCode(e.code());
    }
  }

  private Found read(Sessions.Lease lease, Map<String, JsonObject> tools) {
    JsonObject tool = tools.get(nameAtServer);
    if (tool == null) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "It has no tool of that name. Its tools include %s."
              .formatted(tools.keySet().stream().limit(MAX_NAMES_SHOWN).toList()));
    } else if (tool.members().get("inputSchema") instanceof JsonObject schema) {
      return new Found(
          lease,
          schema,
          Rpc.text(tool, "description").orElse(""),
          lease.session().mirrorsInHeaders() ? Optional.of(Mirror.of(schema)) : Optional.empty());
    }
    throw new WritException(ErrorCode.TOOL_FAILED, "It lists the tool without an inputSchema.");
  }

  /** A modern server may hand back its state and ask to be called with it. That repeats nothing. */
  private JsonObject complete(
      Session session, JsonValue arguments, Map<String, String> headers, ToolCall call)
      throws IOException, InterruptedException {
    JsonObject params = Json.object().with("name", nameAtServer).with("arguments", arguments);
    for (int round = 1; round <= MAX_ROUNDS; round++) {
      JsonObject result = send(session, params, headers, call, round == 1);
      String type = Rpc.text(result, "resultType").orElse("complete");
      if (type.equals("complete")) {
        return result;
      } else if (!Rpc.object(result, "inputRequests").members().isEmpty()) {
        throw ToolException.failed(
            name()
                + " asked for elicitation, sampling or roots, which this client does not offer.");
      } else if (!type.equals("input_required") || result.find("requestState").isEmpty()) {
        throw unknown("Its result is not complete, and cannot be continued.", call);
      }
      params = params.with("requestState", result.get("requestState"));
      TimeUnit.MILLISECONDS.sleep(ROUND_PAUSE.toMillis() * (round - 1));
    }
    throw unknown("It had not finished after " + MAX_ROUNDS + " rounds.", call);
  }

  private JsonObject send(
      Session session, JsonObject params, Map<String, String> headers, ToolCall call, boolean first)
      throws IOException, InterruptedException {
    try {
      return session.call(params, headers, call);
    } catch (Rejection e) {
      String message = name() + " failed. " + quote(e.getMessage(), call);
      Optional<ToolException> outage =
          Rejection.outage(e).map(delay -> ToolException.unavailable(message, delay));
      if (first && e.nothingRan()) {
        throw outage.orElseGet(() -> ToolException.notApplied(message));
      } else if (outage.isPresent()) {
        throw new IOException(unknown(e.getMessage(), call).getMessage(), outage.get());
      } else if (e.mayBeTheTools()) {
        throw ToolException.failed(message);
      }
      // Such as an internal error, or a gateway's timeout while the tool goes on.
      throw unknown(e.getMessage(), call);
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      throw unknown(e.getMessage(), call);
    } catch (WritException e) { // The host now resolves to an address that is not granted.
      String message = e.failure().message();
      throw (first ? ToolException.notApplied(message) : ToolException.failed(message))
          .withCode(e.code());
    }
  }

  /**
   * This may be the call's own doing, so it is no outage. If the server is down, the next dispatch
   * finds that out.
   */
  private IOException unknown(@Nullable String why, Access access) {
    return new ProtocolException(
        server + " gave no result for " + nameAtServer + ". " + quote(why, access));
  }

  /** Masks before it cuts, since half a secret would not be recognised. */
  private static String quote(@Nullable String text, Access access) {
    String masked = access.mask(String.valueOf(text));
    return masked.codePointCount(0, masked.length()) <= MAX_QUOTE_CHARS
        ? masked
        : masked.substring(0, masked.offsetByCodePoints(0, MAX_QUOTE_CHARS)) + "…";
  }
}
