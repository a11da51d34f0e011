package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import java.util.List;
import java.util.Optional;

/**
 * Labels a provider's own form of a message. The label has the host in it: encrypted reasoning and
 * vendor fields from one server are errors at another that speaks the same protocol.
 */
record RawFormat(String protocol, String host) {
  Message message(String text, List<RequestedCall> calls, JsonNode raw) {
    return Message.assistant(text, calls).raw(label(), raw.toString());
  }

  /** A fresh tree of what this server sent, if the message came from it. */
  Optional<JsonNode> of(Message message) {
    return message.raw(label()).map(Wire::stored);
  }

  private String label() {
    return protocol + "@" + host;
  }
}
