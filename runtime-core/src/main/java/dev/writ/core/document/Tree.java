package dev.writ.core.document;

import dev.writ.core.json.JsonPaths;
import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Assembles a document from a parser's events, under limits. It keeps its own stack, so no input
 * can overflow the thread's.
 */
final class Tree {
  private final String source;
  private final ErrorCode code;
  private final Limits limits;
  private final Deque<Open> open = new ArrayDeque<>();
  private final Map<String, Node> anchors = new HashMap<>();
  private final List<Problem> faults = new ArrayList<>();
  private Node root = Node.of(JsonNull.NULL, Place.START, null);
  private long bytes;

  /** A mapping or list whose end has not been seen. */
  private static final class Open {
    final boolean mapping;
    final Place place;
    final @Nullable String anchor;
    final List<Node> items = new ArrayList<>();
    final Map<String, Node.Member> members = new HashMap<>();
    @Nullable String key;
    Place keyPlace = Place.NONE;

    Open(boolean mapping, Place place, @Nullable String anchor) {
      this.mapping = mapping;
      this.place = place;
      this.anchor = anchor;
    }

    Node close() {
      Map<String, JsonValue> values = new HashMap<>();
      members.forEach((name, member) -> values.put(name, member.node().value()));
      JsonValue value =
          mapping ? JsonObject.of(values) : JsonArray.of(items.stream().map(Node::value).toList());
      return new Node(value, place, null, List.copyOf(items), Map.copyOf(members));
    }
  }

  Tree(String source, long bytes, ErrorCode code, Limits limits) {
    this.source = source;
    this.bytes = bytes;
    this.code = code;
    this.limits = limits;
  }

  boolean expectsKey() {
    return !open.isEmpty() && open.getLast().mapping && open.getLast().key == null;
  }

  void open(boolean mapping, Place place, @Nullable String anchor) {
    checkDepth(1, place);
    open.addLast(new Open(mapping, place, anchor));
  }

  void close() {
    Open closed = open.removeLast();
    add(closed.close(), closed.anchor);
  }

  void text(String text, Place place, @Nullable String anchor) {
    add(Node.of(new JsonString(text), place, text), anchor);
  }

  /** Adds an unquoted scalar. One that has no faithful value is a fault, and stays text. */
  void plain(String written, Place place, @Nullable String anchor) {
    try {
      add(Node.of(Scalars.resolve(written), place, written), anchor);
    } catch (WritException e) {
      fault(place, e.failure().message());
      text(written, place, anchor);
    }
  }

  void alias(String name, Place place) {
    if (open.stream().anyMatch(outer -> name.equals(outer.anchor))) {
      throw limit(place, "The alias *" + name + " is inside its own anchor, so it has no end.");
    }
    Node target = anchors.get(name);
    if (target == null) {
      throw syntax(
          place,
          "The alias *%s has no anchor before it. If it is text, quote it.%s"
              .formatted(Names.brief(name), Names.hint(name, anchors.keySet())));
    }
    checkDepth(target.value().depth(), place);
    bytes += target.value().byteSize();
    if (bytes > limits.manifestBytes()) {
      throw limit(place, "With its aliases expanded, the document " + Document.tooLarge(limits));
    }
    add(target.at(place), null);
  }

  /** Notes a problem that does not stop the reading, to be reported with all the others. */
  void fault(Place place, String message) {
    // One more than a report shows, so that it can say that there are more.
    if (faults.size() <= Report.MAX_PROBLEMS) {
      faults.add(place.problem(source, path(), message));
    }
  }

  WritException syntax(Place place, String message) {
    return new WritException(code, List.of(place.problem(source, "", message)));
  }

  Document document() {
    return new Document(source, root, bytes, faults);
  }

  private void add(Node node, @Nullable String anchor) {
    if (anchor != null) {
      anchors.put(anchor, node);
    }
    Open parent = open.peekLast();
    if (parent == null) {
      root = node;
    } else if (!parent.mapping) {
      parent.items.add(node);
    } else if (parent.key != null) {
      Node.Member first =
          parent.members.putIfAbsent(parent.key, new Node.Member(parent.keyPlace, node));
      if (first != null) {
        fault(
            parent.keyPlace,
            "Duplicate key, first given on line " + first.key().line() + ". Keep one of them.");
      }
      parent.key = null;
    } else if (node.written() != null) {
      parent.key = node.written();
      parent.keyPlace = node.place();
    } else {
      throw syntax(node.place(), "A key must be text. Quote a value that starts with { or [.");
    }
  }

  private String path() {
    String path = "";
    for (Open outer : open) {
      if (!outer.mapping) {
        path = JsonPaths.item(path, outer.items.size());
      } else if (outer.key != null) {
        path = JsonPaths.member(path, Names.brief(outer.key));
      }
    }
    return path;
  }

  private void checkDepth(int more, Place place) {
    if (open.size() + more > limits.nesting()) {
      throw limit(place, "The document " + Document.tooDeep(limits));
    }
  }

  private WritException limit(Place place, String message) {
    return new WritException(ErrorCode.LIMIT_EXCEEDED, List.of(place.problem(source, "", message)));
  }
}
