package dev.writ.spring.ai;

import dev.writ.error.ErrorCode;
import dev.writ.model.Message;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.Replies;
import dev.writ.model.RequestedCall;
import dev.writ.model.Usage;
import dev.writ.tool.ToolException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;

/**
 * Folds the generations of one response, or of a stream of them, into one reply. Providers give
 * reasoning, each piece of text and the calls as generations of their own, in no common order.
 */
final class Reply {
  /** Spring AI passes on each provider's own word. */
  private static final Set<String> COMPLETE =
      Set.of("", "stop", "end_turn", "stop_sequence", "tool_calls", "tool_use");

  private static final Set<String> TRUNCATED =
      Set.of("length", "max_tokens", "model_length", "model_context_window_exceeded");
  private static final Set<String> REFUSED =
      Set.of(
          "content_filter",
          "content_filtered",
          "refusal",
          "safety",
          "recitation",
          "blocklist",
          "prohibited_content",
          "spii");

  private final Consumer<String> progress;
  private final StringBuilder text = new StringBuilder();
  private final List<RequestedCall> calls = new ArrayList<>();
  private final Reasoning reasoning = new Reasoning();
  private Usage usage = Usage.of(0, 0);
  private String reason = "";
  private boolean empty = true;

  Reply(Consumer<String> progress) {
    this.progress = progress;
  }

  Reply add(ChatResponse response) {
    response.getResults().stream().filter(Reply::isFirstChoice).forEach(this::add);
    // The counts in a stream are cumulative, and most of its responses have none.
    Usage counted = Vendor.usage(response.getMetadata().getUsage());
    if (counted.input() + counted.output() >= usage.input() + usage.output()) {
      usage = counted;
    }
    return this;
  }

  private void add(Generation generation) {
    empty = false;
    AssistantMessage said = generation.getOutput();
    Message part = Messages.of(said);
    if (!isReasoning(said) && !part.text().isEmpty()) {
      text.append(part.text());
      progress.accept(part.text());
    }
    calls.addAll(part.calls());
    reasoning.add(said);
    String given = Messages.orEmpty(generation.getMetadata().getFinishReason());
    reason = given.isEmpty() ? reason : given;
  }

  private static boolean isFirstChoice(Generation generation) {
    return Stream.of("index", "candidateIndex")
        .noneMatch(
            key ->
                generation.getOutput().getMetadata().get(key) instanceof Number index
                    && index.intValue() > 0);
  }

  /** Gemini marks a thought as one, and Anthropic signs it. */
  private static boolean isReasoning(AssistantMessage said) {
    Map<String, Object> metadata = said.getMetadata();
    return Boolean.TRUE.equals(metadata.get("isThought"))
        || Boolean.TRUE.equals(metadata.get("thinking"))
        || metadata.containsKey("signature");
  }

  boolean hasFinishReason() {
    return !reason.isEmpty();
  }

  /** The reply, with its reasoning under that format. */
  ModelReply finish(ModelRequest request, String format) {
    if (empty) {
      throw ToolException.failed("The model gave no reply.").withCode(ErrorCode.PROVIDER_FAILED);
    } else if (Replies.isMalformed(reason)) {
      return Replies.malformed(request).usage(usage);
    }
    Message plain = Message.assistant(Replies.withoutReasoning(text.toString()), calls);
    ModelReply.Stop stop = stop(reason.toLowerCase(Locale.ROOT));
    return ModelReply.of(reasoning.stored().map(stored -> plain.raw(format, stored)).orElse(plain))
        .stop(stop, stop == ModelReply.Stop.COMPLETE ? "" : reason)
        .usage(usage);
  }

  private static ModelReply.Stop stop(String reason) {
    if (COMPLETE.contains(reason)) {
      return ModelReply.Stop.COMPLETE;
    } else if (TRUNCATED.contains(reason)) {
      return ModelReply.Stop.TRUNCATED;
    }
    return REFUSED.contains(reason) ? ModelReply.Stop.REFUSED : ModelReply.Stop.FAILED;
  }
}
