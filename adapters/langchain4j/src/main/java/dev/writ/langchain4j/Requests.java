package dev.writ.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ResponseFormatType;
import dev.langchain4j.model.chat.request.ToolChoice;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns an AI Service's request into Writ's. What the journal has no place for is refused, never
 * dropped.
 */
final class Requests {
  /** An attribute that takes a provider's own form of a message through the AI Service and back. */
  private static final String ORIGINAL = "writ.message";

  private Requests() {}

  static ModelRequest of(ChatRequest request, int maxOutputTokens) {
    if (Stream.of(
                request.modelName(),
                request.temperature(),
                request.topP(),
                request.topK(),
                request.frequencyPenalty(),
                request.presencePenalty())
            .anyMatch(Objects::nonNull)
        || !request.stopSequences().isEmpty()
        || (request.toolChoice() != null && request.toolChoice() != ToolChoice.AUTO)) {
      throw refused(
          "a model name, sampling parameters, stop sequences or a tool choice. Set those on the model that is wrapped");
    }
    List<String> instructions = new ArrayList<>();
    List<Message> messages = new ArrayList<>();
    for (ChatMessage message : request.messages()) {
      if (message instanceof SystemMessage system) {
        instructions.add(system.text());
      } else {
        messages.add(convert(message));
      }
    }
    ModelRequest converted =
        ModelRequest.of(
                messages, Objects.requireNonNullElse(request.maxOutputTokens(), maxOutputTokens))
            .instructions(String.join("\n\n", instructions));
    ResponseFormat format = request.responseFormat();
    if (format == null || format.type() == ResponseFormatType.TEXT) {
      return converted;
    }
    return converted.output(
        Specifications.schema(
                format.jsonSchema() == null ? null : format.jsonSchema().rootElement())
            .orElseThrow(
                () -> refused("a JSON format without the schema of an object. Give it one")));
  }

  static AiMessage reply(Message message) {
    boolean hasOwnForm = message.toJson().find("raw").isPresent();
    return Messages.fill(
        AiMessage.builder()
            .attributes(hasOwnForm ? Map.of(ORIGINAL, message.toString()) : Map.of()),
        message);
  }

  private static Message convert(ChatMessage message) {
    if (message instanceof UserMessage user
        && user.contents().stream().allMatch(TextContent.class::isInstance)) {
      return Message.user(
          user.contents().stream()
              .map(part -> ((TextContent) part).text())
              .collect(Collectors.joining("\n")));
    } else if (message instanceof ToolExecutionResultMessage result && result.hasSingleText()) {
      return Message.result(
          new RequestedCall(Messages.orEmpty(result.id()), Messages.orEmpty(result.toolName()), ""),
          Messages.orEmpty(result.text()),
          Boolean.TRUE.equals(result.isError()));
    } else if (message instanceof AiMessage said) {
      Message plain = Messages.of(said);
      Message original =
          said.attributes().get(ORIGINAL) instanceof String json
              ? Message.fromJson(Json.parse(json))
              : plain;
      // A guardrail may have rewritten it since.
      return original.text().equals(plain.text()) && original.calls().equals(plain.calls())
          ? original
          : plain;
    }
    throw refused("a message that is not text. Have a tool read the image or file");
  }

  private static WritException refused(String what) {
    return new WritException(ErrorCode.INVALID_USE, "A governed request cannot have " + what + ".");
  }
}
