package dev.writ.spring.ai;

import dev.writ.error.ErrorCode;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.Usage;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.tool.ToolCallback;

/** A Spring AI model behind the gate. */
record ChatModelClient(String model, ChatModel chat) implements ModelClient {
  /** Spring AI passes on each provider's own word. */
  private static final Map<String, ModelReply.Stop> STOPS =
      Map.ofEntries(
          Map.entry("", ModelReply.Stop.COMPLETE),
          Map.entry("stop", ModelReply.Stop.COMPLETE),
          Map.entry("end_turn", ModelReply.Stop.COMPLETE),
          Map.entry("stop_sequence", ModelReply.Stop.COMPLETE),
          Map.entry("tool_calls", ModelReply.Stop.COMPLETE),
          Map.entry("tool_use", ModelReply.Stop.COMPLETE),
          Map.entry("length", ModelReply.Stop.TRUNCATED),
          Map.entry("max_tokens", ModelReply.Stop.TRUNCATED),
          Map.entry("model_length", ModelReply.Stop.TRUNCATED),
          Map.entry("content_filter", ModelReply.Stop.REFUSED),
          Map.entry("content_filtered", ModelReply.Stop.REFUSED),
          Map.entry("refusal", ModelReply.Stop.REFUSED),
          Map.entry("safety", ModelReply.Stop.REFUSED));

  @Override
  public ModelReply complete(ModelRequest request, ToolCall call) throws IOException {
    List<ToolCallback> tools =
        request.tools().stream()
            .<ToolCallback>map(tool -> new Callback(tool, ChatModelClient::refuse))
            .toList();
    String schema =
        request
            .output()
            .filter(unused -> !Options.takesSchema(chat))
            .map(output -> "\n\nAnswer with only JSON that fits this schema: " + output)
            .orElse("");
    Prompt prompt =
        Messages.prompt(
            (request.instructions() + schema).strip(),
            request.messages(),
            Options.forRequest(chat, request, tools));
    ChatResponse response = Failures.sorted(call, () -> chat.call(prompt));
    if (response.getResults().isEmpty()) {
      throw ToolException.failed("The model gave no reply.").withCode(ErrorCode.PROVIDER_FAILED);
    }
    // Some providers give reasoning, text and calls as generations of their own, in that order.
    Generation last = response.getResults().get(response.getResults().size() - 1);
    String reason = Messages.orEmpty(last.getMetadata().getFinishReason());
    ModelReply.Stop stop =
        STOPS.getOrDefault(reason.toLowerCase(Locale.ROOT), ModelReply.Stop.FAILED);
    var used = response.getMetadata().getUsage();
    return ModelReply.of(Messages.of(last.getOutput()))
        .stop(stop, stop == ModelReply.Stop.COMPLETE ? "" : reason)
        .usage(
            Usage.of(
                Objects.requireNonNullElse(used.getPromptTokens(), 0),
                Objects.requireNonNullElse(used.getCompletionTokens(), 0)));
  }

  private static String refuse(String arguments) {
    throw ToolException.failed(
            "The model's client tried to execute a tool, which only the gate may.")
        .withCode(ErrorCode.PROVIDER_FAILED);
  }
}
