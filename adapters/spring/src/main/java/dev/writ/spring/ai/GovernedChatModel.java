package dev.writ.spring.ai;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.model.Model;
import dev.writ.model.ModelReply;
import dev.writ.model.RequestedCall;
import dev.writ.model.Turns;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.ToolDescription;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.tool.ToolCallback;

/**
 * The model and the tools of a chat client that runs inside a step, so that each of their calls
 * passes the gate. <b>Make it, the client and any chat memory anew in each entry into the step</b>,
 * and call the client on the step's thread. It does not stream.
 *
 * <p>A prompt that offers any tool but those of {@link #tools} is refused before the model is
 * asked.
 *
 * <p>Media, sampling parameters, a model name and a tool context are refused too, with {@code
 * invalid_use}. Of the client's options, only the tools and {@code maxTokens}, 4,096 by default,
 * are passed on. A truncated or refused reply fails with {@code model_truncated} or {@code
 * model_refused}, and none of its calls is made. Each retry for a guardrail is a call, and is
 * budgeted.
 *
 * <p>Calls are made one at a time. A call to a tool that the client did not offer is {@code
 * not_found}, so that Spring looks up no bean of that name.
 */
public final class GovernedChatModel implements ChatModel {
  private static final int DEFAULT_OUTPUT_TOKENS = 4096;
  private static final int MAX_TURNS = 100;

  private final Turns turns;
  private final Model model;
  private final List<ToolCallback> tools;

  private GovernedChatModel(Turns turns, Model model) {
    this.turns = turns;
    this.model = requireNonNull(model, "model");
    this.tools =
        turns.tools().stream()
            .<ToolCallback>map(
                tool ->
                    new Callback(
                        tool,
                        arguments ->
                            turns
                                .answer(
                                    List.of(
                                        new RequestedCall(
                                            "", tool.name(), Messages.orEmpty(arguments))))
                                .get(0)
                                .text()))
            .toList();
  }

  /**
   * The step's own model and tools, all of which it must have been {@linkplain Step#tools given}.
   */
  public static GovernedChatModel of(StepContext context, Model model, Component... tools) {
    return new GovernedChatModel(Turns.of(context, tools), model);
  }

  /** The tools to give the chat client. */
  public List<ToolCallback> tools() {
    return tools;
  }

  @Override
  public ChatOptions getOptions() {
    return ToolCallingChatOptions.builder().build();
  }

  @Override
  public ChatResponse call(Prompt prompt) {
    Prompt next = prompt;
    for (int turn = 0; turn < MAX_TURNS; turn++) {
      ChatResponse response = ask(next);
      if (!response.hasToolCalls() || !Options.leaveToolsToTheModel(prompt.getOptions())) {
        return response;
      }
      next =
          new Prompt(
              ToolCallingManager.builder()
                  .build()
                  .executeToolCalls(next, response)
                  .conversationHistory(),
              prompt.getOptions());
    }
    throw new WritException(
        ErrorCode.MAX_TURNS,
        "The model gave no answer in " + MAX_TURNS + " turns. Narrow its task.");
  }

  private ChatResponse ask(Prompt prompt) {
    ChatOptions options = Objects.requireNonNullElseGet(prompt.getOptions(), this::getOptions);
    List<ToolDescription> offered = offered(options);
    int limit = Objects.requireNonNullElse(options.getMaxTokens(), DEFAULT_OUTPUT_TOKENS);
    ModelReply reply = turns.ask(model, Messages.request(prompt, limit).tools(offered));
    List<RequestedCall> calls = reply.message().calls();
    if (calls.stream()
        .anyMatch(call -> offered.stream().noneMatch(tool -> tool.name().equals(call.name())))) {
      // Spring could find a bean of that name, and execute it.
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "The model asked for a tool that it was not offered. None of its calls was made.");
    }
    ChatResponseMetadata.Builder metadata = ChatResponseMetadata.builder();
    reply
        .usage()
        .ifPresent(
            used ->
                metadata.usage(
                    new DefaultUsage(
                        Math.toIntExact(used.input()), Math.toIntExact(used.output()))));
    ChatGenerationMetadata end =
        ChatGenerationMetadata.builder()
            .finishReason(calls.isEmpty() ? "STOP" : "TOOL_CALLS")
            .build();
    return new ChatResponse(
        List.of(new Generation(Messages.reply(reply.message()), end)), metadata.build());
  }

  /** What the journal has no place for is refused, never dropped. */
  private List<ToolDescription> offered(ChatOptions options) {
    if (Stream.of(
                options.getModel(),
                options.getTemperature(),
                options.getTopP(),
                options.getTopK(),
                options.getFrequencyPenalty(),
                options.getPresencePenalty())
            .anyMatch(Objects::nonNull)
        || !Objects.requireNonNullElse(options.getStopSequences(), List.of()).isEmpty()) {
      throw refused(
          "a model name, sampling options or stop sequences. Set those on the model that is wrapped");
    }
    if (!(options instanceof ToolCallingChatOptions calling)) {
      return List.of();
    }
    List<ToolCallback> callbacks =
        Objects.requireNonNullElse(calling.getToolCallbacks(), List.of());
    if (Options.nameTools(options) || !tools.containsAll(callbacks)) {
      throw refused(
          "tools that Spring AI would execute outside the gate. Give it only those of GovernedChatModel.tools()");
    } else if (!Objects.requireNonNullElse(calling.getToolContext(), Map.of()).isEmpty()) {
      throw refused("a tool context, since a tool gets only its recorded arguments. Remove it");
    }
    return callbacks.stream().map(callback -> ((Callback) callback).tool()).toList();
  }

  private static WritException refused(String what) {
    return new WritException(ErrorCode.INVALID_USE, "A governed prompt cannot have " + what + ".");
  }
}
