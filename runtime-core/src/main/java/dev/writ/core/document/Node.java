package dev.writ.core.document;

import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A value with its place and the places of its parts. Aliases share their anchor's parts.
 *
 * @param written a scalar's text, which tells {@code 1.10} from {@code 1.1}; null if it has none
 */
record Node(
    JsonValue value,
    Place place,
    @Nullable String written,
    List<Node> items,
    Map<String, Member> members) {
  record Member(Place key, Node node) {}

  /** A scalar, or a whole value that has no text of its own. */
  static Node of(JsonValue value, Place place, @Nullable String written) {
    return new Node(value, place, written, List.of(), Map.of());
  }

  Node at(Place other) {
    return new Node(value, other, written, items, members);
  }

  Node item(int index) {
    return items.isEmpty() ? of(value.asList().get(index), place, null) : items.get(index);
  }

  Member member(String name) {
    Member member = members.get(name);
    return member != null ? member : new Member(place, of(value.asObject().get(name), place, null));
  }
}
