package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import java.util.ArrayList;
import java.util.List;

/** A prompt, or a model's message with the results of its calls in the order of those. */
record Turn(Message message, List<Message> results) {
  static List<Turn> of(ModelRequest request) {
    List<Message> messages = request.messages();
    List<Turn> turns = new ArrayList<>();
    for (int start = 0; start < messages.size(); ) {
      int end = start + 1;
      while (end < messages.size() && messages.get(end).role() == Message.Role.TOOL) {
        end++;
      }
      Turn turn = new Turn(messages.get(start), messages.subList(start + 1, end));
      if (turn.message.role() == Message.Role.TOOL
          || turn.results.size() != turn.message.calls().size()) {
        throw Settings.invalid(
            "Message %s of the conversation does not have one result for each call."
                .formatted(start + 1));
      }
      turns.add(turn);
      start = end;
    }
    return turns;
  }

  boolean isPrompt() {
    return message.role() == Message.Role.USER;
  }

  /** For the protocols that take arguments as an object and not as text. */
  static JsonNode arguments(RequestedCall call) {
    return Wire.arguments(call.arguments()).orElseGet(Wire::object);
  }
}
