package dev.writ.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ChatMessageDeserializer;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.json.JsonRawSchema;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.writ.model.Message;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.Usage;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** A LangChain4j model behind the gate. It is told of tools, and has no way to execute one. */
record ChatModelClient(
    String model, ChatModel chat, IntFunction<? extends ChatRequestParameters> limit)
    implements ModelClient {
  private static final Map<FinishReason, ModelReply.Stop> STOPS =
      Map.of(
          FinishReason.LENGTH, ModelReply.Stop.TRUNCATED,
          FinishReason.CONTENT_FILTER, ModelReply.Stop.REFUSED,
          FinishReason.OTHER, ModelReply.Stop.FAILED);

  @Override
  public ModelReply complete(ModelRequest request, ToolCall call) throws IOException {
    ChatRequest converted = convert(request);
    ChatResponse response = Failures.sorted(call, () -> chat.chat(converted));
    AiMessage said = response.aiMessage();
    Message message = Messages.of(said);
    if (said.thinking() != null || !said.attributes().isEmpty()) {
      message = message.raw(format(), ChatMessageSerializer.messageToJson(said));
    }
    ModelReply reply = ModelReply.of(message);
    FinishReason reason = response.finishReason();
    ModelReply.Stop stop = reason == null ? null : STOPS.get(reason);
    if (stop != null) {
      reply = reply.stop(stop, String.valueOf(reason));
    }
    TokenUsage usage = response.tokenUsage();
    return usage == null || usage.inputTokenCount() == null || usage.outputTokenCount() == null
        ? reply
        : reply.usage(Usage.of(usage.inputTokenCount(), usage.outputTokenCount()));
  }

  /** Signed reasoning means something only to the model that wrote it. */
  private String format() {
    return "langchain4j:" + model;
  }

  private ChatRequest convert(ModelRequest request) {
    var parameters =
        ChatRequestParameters.builder()
            .toolSpecifications(request.tools().stream().map(Specifications::of).toList());
    String instructions = request.instructions();
    if (request.output().isPresent()) {
      String schema = request.output().get().toString();
      if (chat.supportedCapabilities().contains(Capability.RESPONSE_FORMAT_JSON_SCHEMA)) {
        parameters.responseFormat(
            JsonSchema.builder().name("answer").rootElement(JsonRawSchema.from(schema)).build());
      } else {
        instructions =
            (instructions + "\n\nAnswer with only JSON that fits this schema: " + schema).strip();
      }
    }
    List<ChatMessage> messages = new ArrayList<>();
    if (!instructions.isBlank()) {
      messages.add(SystemMessage.from(instructions));
    }
    request.messages().forEach(message -> messages.add(convert(message)));
    return ChatRequest.builder()
        .messages(messages)
        .parameters(limit.apply(request.maxOutputTokens()).overrideWith(parameters.build()))
        .build();
  }

  private ChatMessage convert(Message message) {
    return switch (message.role()) {
      case USER -> UserMessage.from(message.text());
      case ASSISTANT ->
          Messages.fill(
              message
                  .raw(format())
                  .map(
                      raw -> ((AiMessage) ChatMessageDeserializer.messageFromJson(raw)).toBuilder())
                  .orElseGet(AiMessage::builder),
              message);
      case TOOL ->
          ToolExecutionResultMessage.builder()
              .id(message.callId())
              .toolName(message.tool())
              .text(message.text())
              .isError(message.isError())
              .build();
    };
  }
}
