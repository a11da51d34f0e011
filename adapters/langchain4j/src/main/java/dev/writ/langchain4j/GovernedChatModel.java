package dev.writ.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelReply;
import dev.writ.model.RequestedCall;
import dev.writ.model.Turns;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import dev.writ.tool.ToolDescription;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The model and the tools of an AI Service that runs inside a step, so that each of their calls
 * passes the gate. <b>Make it, the service and any chat memory anew in each entry into the
 * step</b>, and call the service on the step's thread.
 *
 * <p>A request that offers any tool but those of {@link #tools} is refused before the model is
 * asked.
 *
 * <p>Media, sampling parameters, a model name and a tool choice are refused too, with {@code
 * invalid_use}, so set parameters on the model that is wrapped. A truncated or refused reply fails
 * with {@code model_truncated} or {@code model_refused}, and none of its calls is made. Each retry
 * for a guardrail is a call, and is budgeted.
 */
public final class GovernedChatModel implements ChatModel {
  private final Turns turns;
  private final Model model;
  private final List<AiServiceTool> tools = new ArrayList<>();
  private final IdentityHashMap<ToolSpecification, ToolDescription> governed =
      new IdentityHashMap<>();
  private final Thread stepThread = Thread.currentThread();

  /** The results of the last reply's calls, if those are made together. */
  private final Map<RequestedCall, Message> answered = new ConcurrentHashMap<>();

  /**
   * An AI Service shows a tool's exception to the model and goes on, so the next request throws it
   * again.
   */
  private volatile @Nullable WritException misuse;

  private int maxOutputTokens = 4096;
  private boolean together;

  private GovernedChatModel(Turns turns, Model model) {
    this.turns = turns;
    this.model = requireNonNull(model, "model");
    for (ToolDescription tool : turns.tools()) {
      ToolSpecification specification = Specifications.of(tool);
      governed.put(specification, tool);
      tools.add(
          AiServiceTool.builder()
              .toolSpecification(specification)
              .toolExecutor(new Gated())
              .build());
    }
  }

  /**
   * The step's own model and tools, all of which it must have been {@linkplain Step#tools given}.
   */
  public static GovernedChatModel of(StepContext context, Model model, Component... tools) {
    return new GovernedChatModel(Turns.of(context, tools), model);
  }

  /** Sets the limit of each reply whose request has none. The default is 4,096. */
  public GovernedChatModel maxOutputTokens(int tokens) {
    if (tokens < 1) {
      throw new WritException(
          ErrorCode.INVALID_USE, "maxOutputTokens must be at least 1, not " + tokens + ".");
    }
    maxOutputTokens = tokens;
    return this;
  }

  /**
   * Makes a reply's calls as soon as it arrives, as many at once as the flow's concurrency allows.
   * The service's executors then only collect the results, on any thread, which {@code
   * executeToolsConcurrently} needs. <b>Its hooks and its limit on round trips come too late to
   * stop a call</b>; policy and budgets do not.
   */
  public GovernedChatModel callsTogether() {
    together = true;
    return this;
  }

  /** The tools to give the AI Service. */
  public List<AiServiceTool> tools() {
    return List.copyOf(tools);
  }

  @Override
  public ChatResponse doChat(ChatRequest request) {
    WritException earlier = misuse;
    if (earlier != null) {
      throw earlier;
    }
    List<ToolDescription> offered =
        request.toolSpecifications().stream().map(this::describe).toList();
    ModelReply reply = turns.ask(model, Requests.of(request, maxOutputTokens).tools(offered));
    List<RequestedCall> calls = reply.message().calls();
    answered.clear();
    if (together) {
      List<RequestedCall> known =
          calls.stream()
              .filter(call -> offered.stream().anyMatch(tool -> tool.name().equals(call.name())))
              .toList();
      Iterator<Message> results = turns.answer(known).iterator();
      known.forEach(call -> answered.put(call, results.next()));
    }
    return ChatResponse.builder()
        .aiMessage(Requests.reply(reply.message()))
        .finishReason(calls.isEmpty() ? FinishReason.STOP : FinishReason.TOOL_EXECUTION)
        .tokenUsage(
            reply
                .usage()
                .map(
                    used ->
                        new TokenUsage(
                            Math.toIntExact(used.input()), Math.toIntExact(used.output())))
                .orElse(null))
        .build();
  }

  /** By identity, since the method behind a governed tool would have an equal specification. */
  private ToolDescription describe(ToolSpecification offered) {
    ToolDescription tool = governed.get(offered);
    if (tool == null) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The AI Service would execute "
              + offered.name()
              + " outside the gate. Give it only the tools of GovernedChatModel.tools().");
    }
    return tool;
  }

  private Message answer(RequestedCall call) {
    Message made = answered.get(call);
    if (made != null) {
      return made;
    }
    try {
      if (!stepThread.equals(Thread.currentThread())) {
        throw new WritException(
            ErrorCode.INVALID_USE,
            "The AI Service executed "
                + call.name()
                + " on another thread. Set GovernedChatModel.callsTogether(), or leave out executeToolsConcurrently().");
      }
      return turns.answer(List.of(call)).get(0);
    } catch (WritException e) {
      misuse = e;
      throw e;
    }
  }

  private final class Gated implements ToolExecutor {
    @Override
    public String execute(ToolExecutionRequest request, Object memoryId) {
      return answer(Messages.call(request)).text();
    }

    @Override
    public ToolExecutionResult executeWithContext(
        ToolExecutionRequest request, InvocationContext context) {
      Message result = answer(Messages.call(request));
      return ToolExecutionResult.builder()
          .result(result.text())
          .resultText(result.text())
          .isError(result.isError())
          .build();
    }
  }
}
