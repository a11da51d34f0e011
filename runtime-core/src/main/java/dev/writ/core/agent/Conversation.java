package dev.writ.core.agent;

import dev.writ.core.policy.UserInputs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.Messages;
import dev.writ.json.JsonNumber;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** The messages that a model is sent. It drops whole turns, never a call without its result. */
final class Conversation {
  /** In a summary, how many replies of the model it stands for. */
  private static final String REPLIES = "replies";

  private final int maxMessages;

  /** Each turn is a prompt, or a reply with whatever answers it. */
  private final Deque<List<Message>> earlier = new ArrayDeque<>();

  private final Message prompt;
  private final Deque<List<Message>> later = new ArrayDeque<>();
  private int count;
  private int omittedReplies;
  private int summarisedReplies;

  Conversation(List<Message> history, Message prompt, int maxMessages) {
    this.prompt = prompt;
    this.maxMessages = maxMessages;
    this.count = history.size() + 1;
    for (int i = 0; i < history.size(); i += earlier.getLast().size()) {
      Message first = history.get(i);
      List<Message> turn =
          history.subList(i, Math.min(history.size(), i + 1 + first.calls().size()));
      List<String> asked = first.calls().stream().map(RequestedCall::id).toList();
      List<String> answered = turn.stream().skip(1).map(Message::callId).toList();
      if (first.role() == Message.Role.TOOL || !answered.equals(asked)) {
        throw new WritException(
            ErrorCode.INVALID_INPUT,
            "In messages[%s], calls and results do not pair up. Pass the conversation of a run that succeeded, unchanged."
                .formatted(i));
      }
      earlier.add(turn);
      summarisedReplies += repliesBehind(first);
    }
  }

  void add(Message reply, List<Message> answers) {
    later.add(Stream.concat(Stream.of(reply), answers.stream()).toList());
    count += 1 + answers.size();
  }

  List<Message> messages() {

    // What is left must begin with a prompt.
    while (!earlier.isEmpty()
        && (count > maxMessages || earlier.element().get(0).role() != Message.Role.USER)) {
      drop(earlier);
    }
    while (later.size() > 1 && count > maxMessages) {
      drop(later);
    }
    List<Message> all = new ArrayList<>(count);
    earlier.forEach(all::addAll);
    all.add(prompt);
    later.forEach(all::addAll);
    return all;
  }

  private void drop(Deque<List<Message>> turns) {
    List<Message> turn = turns.remove();
    omittedReplies += turn.get(0).role() == Message.Role.ASSISTANT ? 1 : 0;
    count -= turn.size();
  }

  int omittedReplies() {
    return omittedReplies + summarisedReplies;
  }

  /** Whether the model has replied to the prompt. */
  boolean hasReplies() {
    return !later.isEmpty();
  }

  /**
   * The messages before the prompt, without the newest prompts that fit so many tokens with their
   * answers.
   */
  List<Message> before(long keptTokens) {
    List<Message> all = earlier.stream().flatMap(List::stream).toList();
    int end = all.size();
    long tokens = 0;
    for (int i = all.size() - 1; i >= 0 && tokens <= keptTokens; i--) {
      tokens += tokensIn(List.of(all.get(i)));
      end = tokens <= keptTokens && all.get(i).role() == Message.Role.USER ? i : end;
    }
    return all.subList(0, end);
  }

  static long tokensIn(List<Message> messages) {
    return ModelTool.tokensIn(ModelRequest.of(messages, 1).toJson());
  }

  /**
   * Puts a summary in the place of the first so many messages, which are whole turns. If the prompt
   * is among them, it stays in front of the summary.
   */
  void replace(int replaced, String summary) {
    List<Message> all = messages();
    int replies =
        all.stream()
            .limit(replaced)
            .mapToInt(
                message -> message.role() == Message.Role.ASSISTANT ? 1 : repliesBehind(message))
            .sum();
    boolean whole = replaced == all.size();
    String text =
        UserInputs.NOTE
            + (whole
                ? "It sums up the conversation and your work on the request above. Go on from there.\n\n"
                : "It sums up the earlier conversation.\n\n")
            + summary;
    List<Message> note =
        List.of(Message.fromJson(Message.user(text).toJson().with(REPLIES, replies)));
    summarisedReplies = replies;
    for (int dropped = 0; dropped < replaced && !earlier.isEmpty(); ) {
      dropped += earlier.remove().size();
    }
    List<List<Message>> kept =
        earlier.stream().map(turn -> turn.stream().map(Messages::withoutRaw).toList()).toList();
    earlier.clear();
    later.clear();
    (whole ? later : earlier).add(note);
    earlier.addAll(kept);
    kept.forEach(turn -> summarisedReplies += repliesBehind(turn.get(0)));
    count = 2 + kept.stream().mapToInt(List::size).sum();
  }

  private static int repliesBehind(Message message) {
    return message.toJson().members().get(REPLIES) instanceof JsonNumber count
        ? count.value().intValue()
        : 0;
  }
}
