package dev.writ.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What both directions need in order to convert a model's message. */
final class Messages {
  private Messages() {}

  static Message of(AiMessage message) {
    return Message.assistant(
        orEmpty(message.text()),
        message.toolExecutionRequests().stream().map(Messages::call).toList());
  }

  static RequestedCall call(ToolExecutionRequest request) {
    return new RequestedCall(
        orEmpty(request.id()), orEmpty(request.name()), orEmpty(request.arguments()));
  }

  /** Sets the message's text and calls in the builder. */
  static AiMessage fill(AiMessage.Builder builder, Message message) {
    List<ToolExecutionRequest> requests =
        message.calls().stream()
            .map(
                call ->
                    ToolExecutionRequest.builder()
                        .id(call.id())
                        .name(call.name())
                        .arguments(call.arguments())
                        .build())
            .toList();
    return builder
        .text(message.text().isEmpty() && !requests.isEmpty() ? null : message.text())
        .toolExecutionRequests(requests)
        .build();
  }

  static String orEmpty(@Nullable String text) {
    return text == null ? "" : text;
  }
}
