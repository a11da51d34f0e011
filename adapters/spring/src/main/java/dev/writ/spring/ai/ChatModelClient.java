package dev.writ.spring.ai;

import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.PortableRequests;
import dev.writ.model.Replies;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolDescription;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.tool.ToolCallback;

/** A Spring AI model behind the gate. */
record ChatModelClient(String model, ChatModel chat, Vendor vendor, boolean streams)
    implements ModelClient {
  @Override
  public Optional<String> provider() {
    return vendor.telemetryName();
  }

  @Override
  public ModelReply complete(ModelRequest request, ToolCall call) throws IOException {
    Prompt prompt = prompt(PortableRequests.of(request));
    Reply reply;
    try {
      reply =
          Failures.sorted(
              call,
              () -> streams ? stream(prompt, call) : new Reply(text -> {}).add(chat.call(prompt)));
    } catch (ToolException e) {
      if (e.code().equals(ErrorCode.INVALID_OUTPUT)) {
        return Replies.malformed(request);
      }
      throw e;
    }
    if (streams && !reply.hasFinishReason()) {
      throw new IOException("The stream ended before the model had finished.");
    }
    return reply.finish(request, format());
  }

  /** Closing the stream cancels the request, as when this thread is interrupted. */
  private Reply stream(Prompt prompt, ToolCall call) {
    Reply reply = new Reply(call::progress);
    try (Stream<ChatResponse> responses = chat.stream(prompt).toStream()) {
      responses.forEach(reply::add);
    }
    return reply;
  }

  /** Signed reasoning means something only to the model that wrote it. */
  private String format() {
    return "spring-ai:" + model;
  }

  private Prompt prompt(ModelRequest request) {
    List<ToolCallback> tools =
        request.tools().stream()
            .map(
                tool ->
                    ToolDescription.of(
                        tool.name(), tool.description(), vendor.schema(tool.input())))
            .<ToolCallback>map(tool -> new Callback(tool, ChatModelClient::refuse))
            .toList();
    Optional<JsonValue> enforced =
        request
            .output()
            .map(vendor::schema)
            .filter(schema -> Options.takesSchema(chat) && fitsGemini(schema, request));
    String inWords =
        request
            .output()
            .filter(unused -> enforced.isEmpty())
            .map(output -> "\n\nAnswer with only JSON that fits this schema: " + output)
            .orElse("");
    return Messages.prompt(
        (request.instructions() + inWords).strip(),
        request,
        Options.forRequest(chat, request.maxOutputTokens(), tools, enforced),
        vendor,
        format());
  }

  /**
   * Before Gemini 3 a request could not have both tools and an output schema, and Spring AI cannot
   * convert one that has a list of types.
   */
  private boolean fitsGemini(JsonValue schema, ModelRequest request) {
    return !vendor.isGemini()
        || ((request.tools().isEmpty() || !model.matches(".*gemini-[12]\\..*"))
            && !schema.toString().contains("\"type\":["));
  }

  private static String refuse(String arguments) {
    throw ToolException.failed(
            "The model's client tried to execute a tool, which only the gate may.")
        .withCode(ErrorCode.PROVIDER_FAILED);
  }
}
