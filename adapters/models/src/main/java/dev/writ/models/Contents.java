package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.run.Attachment;
import java.util.function.BiConsumer;

/**
 * The content of a request's prompts and results, with their attachments in each provider's form.
 */
record Contents(ModelRequest request) {
  JsonNode chat(String text, Message message) {
    return of(
        "text",
        text,
        message,
        (file, part) -> {
          if (file.showsPdf()) {
            pdf(file, part.put("type", "file").putObject("file"));
          } else {
            part.put("type", "image_url").putObject("image_url").put("url", dataUrl(file));
          }
        });
  }

  JsonNode responses(String text, Message message) {
    return of(
        "input_text",
        text,
        message,
        (file, part) -> {
          if (file.showsPdf()) {
            pdf(file, part.put("type", "input_file"));
          } else {
            part.put("type", "input_image").put("image_url", dataUrl(file)).put("detail", "auto");
          }
        });
  }

  JsonNode anthropic(Message message) {
    return of(
        "text",
        message.text(),
        message,
        (file, part) ->
            part.put("type", file.showsPdf() ? "document" : "image")
                .putObject("source")
                .put("type", "base64")
                .put("media_type", file.mediaType())
                .put("data", request.base64(file)));
  }

  /** Gemini has the files as parts of their own. */
  ArrayNode gemini(Message message) {
    ArrayNode parts = Wire.array();
    for (Attachment file : message.attachments()) {
      parts
          .addObject()
          .putObject("inlineData")
          .put("mimeType", file.mediaType())
          .put("data", request.base64(file));
    }
    return parts;
  }

  /** Text alone stays a string, which is all that some compatible servers take. */
  private static JsonNode of(
      String textType, String text, Message message, BiConsumer<Attachment, ObjectNode> form) {
    if (message.attachments().isEmpty()) {
      return TextNode.valueOf(text);
    }
    ArrayNode parts = Wire.array();
    if (!text.isBlank()) {
      parts.addObject().put("type", textType).put("text", text);
    }
    message.attachments().forEach(file -> form.accept(file, parts.addObject()));
    return parts;
  }

  /** OpenAI tells a file's format by its name. */
  private void pdf(Attachment file, ObjectNode fields) {
    fields
        .put("filename", file.name().endsWith(".pdf") ? file.name() : file.name() + ".pdf")
        .put("file_data", dataUrl(file));
  }

  private String dataUrl(Attachment file) {
    return "data:" + file.mediaType() + ";base64," + request.base64(file);
  }
}
