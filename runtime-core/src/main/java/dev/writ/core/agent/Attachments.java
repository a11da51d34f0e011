package dev.writ.core.agent;

import dev.writ.error.ErrorCode;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.run.Attachment;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the files of one request for its model's client. The journal has only their digests. */
final class Attachments {
  /** In Base64 this is the 32 MB that Anthropic takes in a request. */
  private static final int MAX_BYTES = 24_000_000;

  /**
   * Providers count pixels and pages, which a reference does not tell. A picture or a short
   * document takes about this many tokens, and the share for its size has a conversation compacted
   * before it grows too heavy to send.
   */
  private static final int TOKENS_PER_FILE = 2_000;

  private static final int BYTES_PER_TOKEN = 200;

  private final ToolCall call;
  private final Map<String, String> base64 = new HashMap<>();
  private int room = MAX_BYTES;

  private Attachments(ToolCall call) {
    this.call = call;
  }

  /** An estimate for the files of a message. */
  static long tokensIn(JsonValue message) {
    long tokens = 0;
    for (Attachment file : Message.fromJson(message).attachments()) {
      tokens += TOKENS_PER_FILE + Math.min(file.size(), MAX_BYTES) / BYTES_PER_TOKEN;
    }
    return tokens;
  }

  /**
   * The request with the bytes of its files.
   *
   * @throws ToolException {@code not_found}, or {@code context_overflow} if they are too large
   *     together
   */
  static ModelRequest load(ModelRequest request, ToolCall call) throws IOException {
    if (request.messages().stream().allMatch(message -> message.attachments().isEmpty())) {
      return request;
    }
    Attachments files = new Attachments(call);
    List<JsonObject> messages = new ArrayList<>();
    for (Message message : request.messages()) {
      List<Attachment> loaded = new ArrayList<>();
      for (Attachment file : message.attachments()) {
        loaded.add(files.load(file));
      }
      messages.add(message.attachments(loaded).toJson());
    }
    return ModelRequest.fromJson(request.toJson().with("messages", messages)).files(files.base64);
  }

  private Attachment load(Attachment file) throws IOException {
    byte[] bytes;
    try (InputStream in = call.openArtifact(file.artifact())) {
      bytes = in.readNBytes(room + 1);
    }
    room -= bytes.length;
    if (room < 0) {
      throw ToolException.notApplied(
              "With '%s', the files of one request have more than %s bytes. Make them smaller, or have a tool read them."
                  .formatted(file.name(), MAX_BYTES))
          .withCode(ErrorCode.CONTEXT_OVERFLOW);
    }
    base64.put(file.artifact(), Base64.getEncoder().encodeToString(bytes));
    // A photo is often saved under another format's name, and providers refuse a type that the
    // bytes belie.
    String type = URLConnection.guessContentTypeFromStream(new ByteArrayInputStream(bytes));
    Attachment seen =
        type == null ? file : new Attachment(file.artifact(), file.name(), type, file.size());
    return seen.showsPicture() ? seen : file;
  }
}
