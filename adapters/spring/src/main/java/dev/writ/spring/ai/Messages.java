package dev.writ.spring.ai;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.PortableRequests;
import dev.writ.model.RequestedCall;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.Media;
import org.springframework.ai.content.MediaContent;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.MimeType;

/** Converts conversations in both directions. */
final class Messages {
  /** Metadata that takes a provider's own form of a message through a chat client and back. */
  private static final String ORIGINAL = "writ.message";

  private Messages() {}

  static Prompt prompt(
      String instructions,
      ModelRequest request,
      ChatOptions options,
      Vendor vendor,
      String format) {
    List<Message> conversation = PortableRequests.withTextResults(request).messages();
    List<org.springframework.ai.chat.messages.Message> messages = new ArrayList<>();
    if (!instructions.isBlank()) {
      messages.add(new SystemMessage(instructions));
    }
    // Some providers want the results of one turn in one message.
    List<ToolResponseMessage.ToolResponse> results = new ArrayList<>();
    for (int i = 0; i < conversation.size(); i++) {
      Message message = conversation.get(i);
      if (message.role() != Message.Role.TOOL) {
        messages.add(
            message.role() == Message.Role.USER
                ? user(message, request)
                : assistant(message, Reasoning.metadata(message.raw(format), vendor)));
        continue;
      }
      // Gemini takes a result only as a JSON object.
      String result =
          vendor.isGemini()
              ? Json.object()
                  .with(message.isError() ? "error" : "output", message.text())
                  .toString()
              : message.text();
      results.add(new ToolResponseMessage.ToolResponse(message.callId(), message.tool(), result));
      if (i + 1 == conversation.size() || conversation.get(i + 1).role() != Message.Role.TOOL) {
        messages.add(ToolResponseMessage.builder().responses(List.copyOf(results)).build());
        results.clear();
      }
    }
    return new Prompt(messages, options);
  }

  private static UserMessage user(Message message, ModelRequest request) {
    return UserMessage.builder()
        .text(message.text())
        .media(
            message.attachments().stream()
                .map(
                    file ->
                        new Media(
                            MimeType.valueOf(file.mediaType()),
                            new ByteArrayResource(
                                Base64.getDecoder().decode(request.base64(file)))))
                .toList())
        .build();
  }

  static AssistantMessage reply(Message message) {
    return assistant(
        message,
        message.toJson().find("raw").isPresent() ? Map.of(ORIGINAL, message.toString()) : Map.of());
  }

  private static AssistantMessage assistant(Message message, Map<String, Object> metadata) {
    return AssistantMessage.builder()
        .content(message.text())
        .properties(metadata)
        .toolCalls(
            message.calls().stream()
                .map(
                    call ->
                        new AssistantMessage.ToolCall(
                            call.id(), "function", call.name(), call.arguments()))
                .toList())
        .build();
  }

  static ModelRequest request(Prompt prompt, int maxOutputTokens) {
    List<String> instructions = new ArrayList<>();
    List<Message> messages = new ArrayList<>();
    for (var message : prompt.getInstructions()) {
      if (message instanceof MediaContent content && !content.getMedia().isEmpty()) {
        throw new WritException(
            ErrorCode.INVALID_USE,
            "A governed prompt cannot have media. Have a tool read the image or file.");
      } else if (message instanceof SystemMessage) {
        instructions.add(orEmpty(message.getText()));
      } else if (message instanceof AssistantMessage said) {
        messages.add(of(said));
      } else if (message instanceof ToolResponseMessage results) {
        results
            .getResponses()
            .forEach(
                result ->
                    messages.add(
                        Message.result(
                            new RequestedCall(orEmpty(result.id()), orEmpty(result.name()), ""),
                            orEmpty(result.responseData()),
                            false)));
      } else {
        messages.add(Message.user(orEmpty(message.getText())));
      }
    }
    return ModelRequest.of(messages, maxOutputTokens)
        .instructions(String.join("\n\n", instructions));
  }

  static Message of(AssistantMessage said) {
    Message plain =
        Message.assistant(
            orEmpty(said.getText()),
            said.getToolCalls().stream()
                .map(
                    call ->
                        new RequestedCall(
                            orEmpty(call.id()), orEmpty(call.name()), orEmpty(call.arguments())))
                .toList());
    Message original =
        said.getMetadata().get(ORIGINAL) instanceof String json
            ? Message.fromJson(Json.parse(json))
            : plain;
    // An advisor may have rewritten it since.
    return original.text().equals(plain.text()) && original.calls().equals(plain.calls())
        ? original
        : plain;
  }

  static String orEmpty(@Nullable String text) {
    return text == null ? "" : text;
  }
}
