package dev.writ.core.agent;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** The messages that a model is sent. It drops whole turns, never a call without its result. */
final class Conversation {
  private final int maxMessages;

  /** Each turn is a prompt, or a reply with whatever answers it. */
  private final Deque<List<Message>> earlier = new ArrayDeque<>();

  private final Message prompt;
  private final Deque<List<Message>> later = new ArrayDeque<>();
  private int count;
  private int omittedReplies;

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
    return omittedReplies;
  }
}
