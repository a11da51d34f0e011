package dev.writ.http;

import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;

/** Sends a tool's request, and tells the engine as much as is certain about a failure. */
final class Dispatch {
  private Dispatch() {}

  /** Turns a reply into a tool's result. */
  interface ReplyReader {
    JsonValue read(HttpReply reply) throws IOException;
  }

  /**
   * @param rules has the run's rules judge each redirect
   * @throws ToolException if the outcome is known
   * @throws IOException if it is not, so that the call's kind decides what follows
   */
  static JsonValue send(
      Http http,
      HttpRequest request,
      ToolCall call,
      Http.HopCheck rules,
      Http.HopCheck check,
      ReplyReader reader)
      throws IOException, InterruptedException {
    int max = call.maxResultBytes();
    try (HttpReply reply = open(http, request.maxBytes(max), call, rules, check)) {
      JsonValue result = reader.read(reply);
      if (result.byteSize() > max) {
        throw ReplyBody.tooLarge(request, reply.status(), max);
      }
      return result;
    } catch (AnsweredException e) {
      String message = String.valueOf(e.getMessage());
      throw (request.isRead() ? ToolException.notApplied(message) : ToolException.failed(message))
          .withCode(e.code());
    }
  }

  static ToolException refused(WritException cause) {
    return ToolException.notApplied(cause.failure().message()).withCode(cause.code());
  }

  private static HttpReply open(
      Http http, HttpRequest request, ToolCall call, Http.HopCheck rules, Http.HopCheck check)
      throws IOException, InterruptedException {
    try {
      return http.send(request, call.authority(), rules, check);
    } catch (NotSentException e) {
      throw ToolException.notApplied(String.valueOf(e.getMessage()));
    } catch (WritException e) {
      throw refused(e);
    }
  }
}
