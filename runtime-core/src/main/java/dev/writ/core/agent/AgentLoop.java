package dev.writ.core.agent;

import static dev.writ.core.json.JsonValues.items;

import dev.writ.core.event.SessionPart;
import dev.writ.core.json.AddedMembers;
import dev.writ.core.json.Schema;
import dev.writ.core.policy.UserInputs;
import dev.writ.core.tool.EngineContext;
import dev.writ.core.tool.InputType;
import dev.writ.core.tool.Thrown;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.run.Attachment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One execution of an agent. It keeps nothing: after a wait or a restart it begins again, and the
 * context hands back each recorded reply and result until the conversation is where it was.
 */
final class AgentLoop {
  private static final Set<ErrorCode> HANDED_OVER =
      Set.of(ErrorCode.MODEL_REFUSED, ErrorCode.PROVIDER_UNAVAILABLE);

  /**
   * Stands for an empty reply in the conversation, since providers refuse a message with no
   * content.
   */
  private static final Message NO_ANSWER = Message.assistant("(no answer)", List.of());

  private static final Pattern VISIBLE = Pattern.compile("[^\\p{Z}\\p{Cc}\\p{Cf}]");

  /**
   * While every model is unavailable, each is tried in turn this often, with a pause that doubles.
   * Then one waits out its outage.
   */
  private static final int ROUNDS = 9;

  private static final Duration FIRST_PAUSE = Duration.ofSeconds(10);

  private final AgentValue agent;
  private final EngineContext context;
  private final Toolbox toolbox;
  private final TurnsValue turns;

  /** The model in charge, and then those that may take over. */
  private final Deque<ModelValue> models;

  /** Whether this is the conversation of a session, which the next turn goes on from. */
  private boolean isSessions;

  AgentLoop(AgentValue agent, EngineContext context) {
    this.agent = agent;
    this.context = context;
    this.toolbox = new Toolbox(agent.toolNames(), context::describe);
    this.turns = new TurnsValue(context, toolbox, agent.bound(AgentValue.Bound.RESULT_BYTES));
    this.models = new ArrayDeque<>(agent.models());
  }

  JsonValue run(JsonObject input) {
    List<Message> earlier =
        items(input, "messages").stream()
            .map(message -> Message.fromJson(message.asObject().with(UserInputs.WRITTEN, null)))
            .toList();
    Conversation conversation =
        new Conversation(
            earlier,
            Message.user(TurnsValue.text(input.get("prompt")))
                .attachments(Attachment.in(input.get("prompt"))),
            agent.bound(AgentValue.Bound.MESSAGES));
    isSessions = context.isInSession() && input.find(SessionPart.MESSAGES).isPresent();
    if (!earlier.isEmpty() && !context.behaviour().compactsConversations()) {
      checkFits(request(conversation));
    }
    int maxTurns = agent.bound(AgentValue.Bound.TURNS);
    int corrections = 0;
    for (int turn = 1; turn <= maxTurns; turn++) {
      Message reply = next(conversation);
      if (!reply.calls().isEmpty()) {
        // Nothing would read the results of the last turn's calls, so they are not made.
        conversation.add(reply, turn == maxTurns ? List.of() : results(reply));
        continue;
      }
      List<Message> told = toldBefore();
      if (told.size() == 1
          && told.get(0).role() == Message.Role.USER
          && told.get(0).text().startsWith(UserInputs.CORRECTION)) {
        // The Java type that refused this answer may be gone, or word its refusal otherwise.
        corrections++;
        conversation.add(isEmpty(reply.text()) ? NO_ANSWER : reply, told);
        continue;
      }
      JsonValue answer;
      try {
        answer = answer(reply.text());
      } catch (WritException e) {
        if (corrections >= agent.bound(AgentValue.Bound.CORRECTIONS)) {
          throw new WritException(
              ErrorCode.INVALID_OUTPUT,
              "The answer of %s does not fit its output, after %s corrections. %s"
                  .formatted(agent, corrections, e.failure().message()),
              e);
        }
        corrections++;
        conversation.add(isEmpty(reply.text()) ? NO_ANSWER : reply, List.of(correction(e)));
        continue;
      }
      // With no turn left there is nothing to send back, and the gate verifies what is returned.
      List<String> objections = turn == maxTurns ? List.of() : context.review(answer);
      if (objections.isEmpty()) {
        return answer;
      }
      conversation.add(reply, List.of(rejection(objections)));
    }
    throw new WritException(
        ErrorCode.MAX_TURNS,
        "%s gave no answer in %s turns. Raise its maxTurns, or narrow its task."
            .formatted(agent, maxTurns));
  }

  /** A Java step's result is not recorded, and may have gained a field since the model saw it. */
  private List<Message> results(Message reply) {
    List<Message> results = turns.answer(reply.calls());
    List<Message> told = toldBefore();
    List<String> answered = results.stream().map(Message::callId).toList();
    return told.stream().map(Message::callId).toList().equals(answered) ? told : results;
  }

  /** What the model was told after its last reply, if an earlier entry got that far. */
  private List<Message> toldBefore() {
    JsonObject request = context.nextRecordedRequest().orElse(JsonObject.EMPTY).asObject();
    List<JsonValue> sent = items(request, "messages");
    Deque<Message> told = new ArrayDeque<>();
    for (int i = sent.size() - 1; i >= 0; i--) {
      Message message = Message.fromJson(sent.get(i));
      if (message.role() == Message.Role.ASSISTANT) {
        return List.copyOf(told);
      }
      told.addFirst(message);
    }
    return List.of();
  }

  /** The model's next reply. The conversation is compacted first if it must be. */
  private Message next(Conversation conversation) {
    if (!context.behaviour().compactsConversations()) {
      return reply(request(conversation));
    }
    Compaction compaction = new Compaction(conversation, () -> request(conversation), this::ask);
    ModelRequest request =
        window(models.element().window())
            .map(compaction::fit)
            .orElseGet(() -> request(conversation));
    try {
      return reply(request);
    } catch (WritException e) {
      // The provider has counted, where Writ only estimates, and its window may not be the stated
      // one.
      long refused = Compaction.tokensOf(request);
      int reply = agent.bound(AgentValue.Bound.OUTPUT_TOKENS);
      if (!e.code().equals(ErrorCode.CONTEXT_OVERFLOW)
          || window(reply + (refused - reply) / 2).filter(compaction::compactAll).isEmpty()) {
        throw e;
      }
      return reply(request(conversation));
    }
  }

  private Message reply(ModelRequest request) {
    return ask(request.toJson().with(SessionPart.MARK, isSessions ? true : null));
  }

  /**
   * The window to compact for. If an earlier entry went on from here, it is the one that it used,
   * if any.
   */
  private Optional<Long> window(long today) {
    Optional<JsonValue> recorded = context.nextRecordedRequest();
    return recorded.isEmpty()
        ? Optional.of(today)
        : recorded.get().asObject().find(Compaction.WINDOW).map(JsonValue::asLong);
  }

  private ModelRequest request(Conversation conversation) {
    return agent
        .request(toolbox, conversation.messages())
        .omittedReplies(conversation.omittedReplies());
  }

  private void checkFits(ModelRequest request) {
    long needed = Compaction.tokensOf(request);
    ModelValue model = models.element();
    if (needed > model.window()) {
      throw new WritException(
          ErrorCode.CONTEXT_OVERFLOW,
          "The conversation and a reply need about %s tokens, and the contextWindow of model %s is %s. Start a new conversation, set maxMessages, or correct the contextWindow."
              .formatted(needed, model.name(), model.window()));
    }
  }

  private Message ask(JsonObject first) {
    JsonObject request = first;
    for (int outages = 0; ; ) {
      ModelValue model = models.element();
      boolean last = models.size() == 1 || outages >= ROUNDS * models.size();
      try {
        JsonValue reply =
            last
                ? context.call(model.toolName(), request)
                : context.callBeforeFallback(model.toolName(), request);
        // A summary that ran into its limit is still one, and failing would leave a session stuck.
        boolean usable =
            ModelRequest.fromJson(request).isCompaction()
                && reply.asObject().get("stop").asText().equals("truncated");
        return usable
            ? Message.fromJson(reply.asObject().get("message"))
            : TurnsValue.whole(model, reply.asObject());
      } catch (WritException e) {
        if (models.size() == 1 || !HANDED_OVER.contains(e.code())) {
          throw e;
        }
        models.remove();
        request = first.with(ModelTool.TAKES_OVER, model.name() + ": " + e.code());
        if (e.code().equals(ErrorCode.PROVIDER_UNAVAILABLE)
            && !last
            && model.maxDispatches().isEmpty()
            && context.behaviour().returnsToUnavailableModels()) {
          models.add(model);
          if (++outages % models.size() == 0) {
            context.sleep(FIRST_PAUSE.multipliedBy(1L << (outages / models.size() - 1)));
          }
        }
      }
    }
  }

  private Message correction(WritException fault) {
    String why = fault.failure().message();
    return Message.user(
        UserInputs.CORRECTION
            + (context.behaviour().hidesExceptions() ? Thrown.forModel(fault, why) : why)
            + (agent.answer() == null
                ? "\nAnswer again, in words."
                : "\nAnswer again, with only JSON that fits the schema."));
  }

  private static Message rejection(List<String> objections) {
    return Message.user(
        "%s\n- %s\nPut this right, and answer again."
            .formatted(UserInputs.REJECTION, String.join("\n- ", objections)));
  }

  private boolean isEmpty(String text) {
    return context.behaviour().correctsEmptyAnswers() && !VISIBLE.matcher(text).find();
  }

  /** What is inside the text's only code fence. JSON cannot hold a line that begins with one. */
  private String unfenced(String text) {
    List<String> lines = text.lines().toList();
    int[] fences =
        IntStream.range(0, lines.size())
            .filter(i -> lines.get(i).stripLeading().startsWith("```"))
            .toArray();
    if (!context.behaviour().readsFencedAnswers() || fences.length == 0 || fences.length > 2) {
      return text;
    }
    String fenced =
        String.join(
                "\n", lines.subList(fences[0], fences.length == 2 ? fences[1] + 1 : lines.size()))
            .strip();
    return fenced.endsWith("```") ? fenced.replaceAll("^`{3,}(?i:json[c5]?)?|`{3,}$", "") : text;
  }

  private JsonValue answer(String text) {
    InputType<?> type = agent.answer();
    if (isEmpty(text)) {
      throw new WritException(ErrorCode.INVALID_OUTPUT, "It has no text.");
    } else if (type == null) {
      return Json.object().with("text", text);
    }
    JsonValue given = new Boxed(type.schema().document()).unbox(Json.parse(unfenced(text)));
    return AddedMembers.between(type.schema(), Schema.trusted(Json.schema(type.type())))
        .without(Json.from(type.decode("The answer", given)), given);
  }
}
