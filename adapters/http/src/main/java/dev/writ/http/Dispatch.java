package dev.writ.http;

import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.Set;

/** Sends a tool's request, and tells the engine as much as is certain about a failure. */
record Dispatch(
    Http http, HttpRequest request, ToolCall call, boolean repeatable, boolean waitsOutOutages) {
  private static final Set<Integer> UNAVAILABLE = Set.of(429, 502, 503, 504);

  /**
   * Only the outage of a host that a grant names is waited out. One that a wildcard lets in may
   * never have existed.
   *
   * @param repeatable whether the call's kind lets it be sent again
   */
  Dispatch {
    waitsOutOutages &=
        call.authority().entries(Grant.HOSTS).stream()
            .anyMatch(
                entry -> !entry.startsWith("*") && request.target().endpoint().matches(entry));
  }

  /** Turns a reply into a tool's result. */
  interface ReplyReader {
    JsonValue read(HttpReply reply) throws IOException;
  }

  /**
   * @param rules has the run's rules judge each redirect
   * @throws ToolException if the outcome is known
   * @throws IOException if it is not, so that the call's kind decides what follows
   */
  JsonValue send(Http.HopCheck rules, Http.HopCheck check, ReplyReader reader)
      throws IOException, InterruptedException {
    int max = call.maxResultBytes();
    try (HttpReply reply = open(request.maxBytes(max), rules, check)) {
      checkAvailable(reply);
      JsonValue result = reader.read(reply);
      if (result.byteSize() > max) {
        throw ReplyBody.tooLarge(request, reply.status(), max);
      }
      return result;
    } catch (AnsweredException e) {
      String message = String.valueOf(e.getMessage());
      throw (request.isRead() ? ToolException.notApplied(message) : ToolException.failed(message))
          .withCode(e.code());
    } catch (IOException e) {
      if (waitsOutOutages || !repeatable) {
        throw e;
      }
      // The engine sends such a call again, and does not wait for it.
      throw (IOException) new ProtocolException(e.getMessage()).initCause(e);
    }
  }

  /**
   * Throws if the status reports an outage that the call waits out. A write may have been passed on
   * all the same.
   */
  void checkAvailable(HttpReply reply) throws IOException {
    if (waitsOutOutages && repeatable && UNAVAILABLE.contains(reply.status())) {
      String message = reply.target().origin() + " answered " + reply.status() + ".";
      ToolException unavailable = ToolException.unavailable(message, reply.retryAfter());
      if (request.isRead() || reply.status() == 429) {
        throw unavailable;
      }
      throw new IOException(message, unavailable);
    }
  }

  static ToolException refused(WritException cause) {
    return ToolException.notApplied(cause.failure().message()).withCode(cause.code());
  }

  private HttpReply open(HttpRequest bounded, Http.HopCheck rules, Http.HopCheck check)
      throws IOException, InterruptedException {
    try {
      return http.send(bounded, call.authority(), rules, check);
    } catch (NotSentException e) {
      String message = String.valueOf(e.getMessage());
      throw waitsOutOutages
          ? ToolException.unavailable(message)
          : ToolException.notApplied(message);
    } catch (ToolException e) {
      throw e;
    } catch (WritException e) {
      throw refused(e);
    }
  }
}
