package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Texts that arrive in pieces, each for one member of one object. Joining them takes linear time.
 */
final class Fragments {
  private final IdentityHashMap<ObjectNode, Map<String, StringBuilder>> texts =
      new IdentityHashMap<>();

  /** Continues whatever text the member has. */
  void append(ObjectNode owner, String member, String piece) {
    texts
        .computeIfAbsent(owner, unused -> new HashMap<>())
        .computeIfAbsent(member, unused -> start(owner, member))
        .append(piece);
  }

  private static StringBuilder start(ObjectNode owner, String member) {
    JsonNode first = owner.path(member);
    owner.put(member, ""); // Holds the member's place in the order.
    return new StringBuilder(Wire.text(first));
  }

  /** Writes every text, as far as it has come, into its object. */
  void join() {
    texts.forEach(
        (owner, members) -> members.forEach((name, text) -> owner.put(name, text.toString())));
  }
}
