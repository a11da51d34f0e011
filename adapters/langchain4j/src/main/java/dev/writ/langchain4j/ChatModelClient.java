package dev.writ.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ChatMessageDeserializer;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.PdfFileContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.json.JsonRawSchema;
import dev.langchain4j.model.chat.request.json.JsonSchema;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.writ.error.ErrorCode;
import dev.writ.model.Message;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.PortableRequests;
import dev.writ.model.Replies;
import dev.writ.run.Attachment;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/** A LangChain4j model behind the gate. It is told of tools, and has no way to execute one. */
record ChatModelClient(String model, Chat chat, IntFunction<? extends ChatRequestParameters> limit)
    implements ModelClient {
  private static final Map<FinishReason, ModelReply.Stop> STOPS =
      Map.of(
          FinishReason.LENGTH, ModelReply.Stop.TRUNCATED,
          FinishReason.CONTENT_FILTER, ModelReply.Stop.REFUSED,
          FinishReason.OTHER, ModelReply.Stop.FAILED);

  /** What Google documents as the signature of a call that Gemini did not make. */
  private static final Map<String, Object> UNSIGNED =
      Map.of("thinking_signature", "skip_thought_signature_validator");

  @Override
  public Optional<String> provider() {
    return Vendors.telemetryName(chat.provider());
  }

  @Override
  public ModelReply complete(ModelRequest request, ToolCall call)
      throws IOException, InterruptedException {
    ChatResponse response;
    try {
      response = chat.sender().send(convert(PortableRequests.of(request)), call);
    } catch (ToolException e) {
      if (e.code().equals(ErrorCode.INVALID_OUTPUT)) {
        return Replies.malformed(request);
      }
      throw e;
    }
    ModelReply reply = isMalformed(response) ? Replies.malformed(request) : read(response);
    TokenUsage usage = response.tokenUsage();
    return usage == null ? reply : reply.usage(Vendors.usage(usage));
  }

  /** LangChain4j gives Gemini's {@code MALFORMED_FUNCTION_CALL} only as another reason. */
  private boolean isMalformed(ChatResponse response) {
    return Vendors.isGemini(chat.provider()) && response.finishReason() == FinishReason.OTHER;
  }

  private ModelReply read(ChatResponse response) {
    AiMessage said = response.aiMessage();
    Message plain = Messages.of(said);
    Message message = Message.assistant(Replies.withoutReasoning(plain.text()), plain.calls());
    if (said.thinking() != null || !said.attributes().isEmpty()) {
      message = message.raw(format(), ChatMessageSerializer.messageToJson(said));
    }
    FinishReason reason = response.finishReason();
    ModelReply.Stop stop = reason == null ? null : STOPS.get(reason);
    return stop == null
        ? ModelReply.of(message)
        : ModelReply.of(message).stop(stop, String.valueOf(reason));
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
      if (chat.capabilities().contains(Capability.RESPONSE_FORMAT_JSON_SCHEMA)) {
        parameters.responseFormat(
            JsonSchema.builder()
                .name("answer")
                .rootElement(
                    JsonRawSchema.from(PortableRequests.schema(request.output().get()).toString()))
                .build());
      } else {
        instructions =
            (instructions + "\n\nAnswer with only JSON that fits this schema: " + schema).strip();
      }
    }
    List<ChatMessage> messages = new ArrayList<>();
    if (!instructions.isBlank()) {
      messages.add(SystemMessage.from(instructions));
    }
    PortableRequests.withTextResults(request)
        .messages()
        .forEach(message -> messages.add(convert(message, request)));
    return ChatRequest.builder()
        .messages(messages)
        .parameters(limit.apply(request.maxOutputTokens()).overrideWith(parameters.build()))
        .build();
  }

  private static UserMessage prompt(Message message, ModelRequest request) {
    List<Content> contents = new ArrayList<>(List.of(TextContent.from(message.text())));
    for (Attachment file : message.attachments()) {
      contents.add(
          file.showsPdf()
              ? PdfFileContent.from(request.base64(file), file.mediaType())
              : ImageContent.from(request.base64(file), file.mediaType()));
    }
    return UserMessage.from(contents);
  }

  private ChatMessage convert(Message message, ModelRequest request) {
    return switch (message.role()) {
      case USER -> prompt(message, request);
      case ASSISTANT ->
          Messages.fill(
              message
                  .raw(format())
                  .map(
                      raw -> ((AiMessage) ChatMessageDeserializer.messageFromJson(raw)).toBuilder())
                  .orElseGet(
                      () ->
                          AiMessage.builder()
                              .attributes(
                                  Vendors.isGemini(chat.provider()) && !message.calls().isEmpty()
                                      ? UNSIGNED
                                      : Map.of())),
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
