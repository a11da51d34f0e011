package dev.writ.models;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Optional;

/**
 * JSON as providers write it. Writ's own values sort members and normalise numbers, and a provider
 * may have signed both. In these trees members keep their order and a number is its literal text.
 */
final class Wire {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Wire() {}

  static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  static byte[] bytes(JsonNode node) throws IOException {
    return MAPPER.writeValueAsBytes(node);
  }

  /** A value of Writ's own, as a tree. */
  static JsonNode of(JsonValue value) {
    return stored(value.toString());
  }

  /** Text that this class wrote. */
  static JsonNode stored(String text) {
    return parse(text, false)
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.INVALID_JSON, "The raw form of an earlier message is not JSON."));
  }

  /** The object that a server's text holds, if it holds one and nothing else. */
  static Optional<ObjectNode> document(String text) {
    return parse(text, false).filter(JsonNode::isObject).map(ObjectNode.class::cast);
  }

  /** Like {@link #document}, and refuses a repeated name: choosing one would repair the text. */
  static Optional<ObjectNode> arguments(String text) {
    return parse(text, true).filter(JsonNode::isObject).map(ObjectNode.class::cast);
  }

  /** The text of a string, and the empty string for anything else. */
  static String text(JsonNode node) {
    return node.isTextual() ? node.textValue() : "";
  }

  /** A call's arguments as text, whether the server sent text, an object or nothing. */
  static String argumentText(JsonNode node) {
    return node.isTextual() || isAbsent(node) ? text(node) : node.toString();
  }

  static boolean isAbsent(JsonNode node) {
    return node.isMissingNode() || node.isNull();
  }

  /** The value of a number that is not negative and is of a size that a count or price can have. */
  static Optional<BigDecimal> amount(JsonNode node) {
    return number(node).filter(value -> value.signum() >= 0 && value.doubleValue() < 1e15);
  }

  /** A count, which providers leave out when it is zero. */
  static long count(JsonNode node) {
    return amount(node).map(BigDecimal::longValue).orElse(0L);
  }

  static Optional<BigDecimal> number(JsonNode node) {
    if (node instanceof POJONode literal && literal.getPojo() instanceof RawValue raw) {
      try {
        return Optional.of(new BigDecimal(raw.rawValue().toString()))
            .filter(value -> value.scale() > -100 && value.scale() < 100);
      } catch (NumberFormatException exponentOutOfRange) {
        return Optional.empty();
      }
    }
    return Optional.empty();
  }

  /** The parser's complaint is dropped: it quotes the text, which may be part of an echoed key. */
  private static Optional<JsonNode> parse(String text, boolean uniqueNames) {
    try (JsonParser parser = MAPPER.createParser(text)) {
      parser.configure(JsonParser.Feature.STRICT_DUPLICATE_DETECTION, uniqueNames);
      if (parser.nextToken() == null) {
        return Optional.empty();
      }
      JsonNode value = read(parser);
      return parser.nextToken() == null ? Optional.of(value) : Optional.empty();
    } catch (IOException notJson) {
      return Optional.empty();
    }
  }

  private static JsonNode read(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        ObjectNode object = object();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          String name = parser.currentName();
          parser.nextToken();
          object.set(name, read(parser));
        }
        yield object;
      }
      case START_ARRAY -> {
        ArrayNode array = array();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(read(parser));
        }
        yield array;
      }
      case VALUE_STRING -> MAPPER.getNodeFactory().textNode(parser.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new POJONode(new RawValue(parser.getText()));
      case VALUE_TRUE, VALUE_FALSE -> MAPPER.getNodeFactory().booleanNode(parser.getBooleanValue());
      default -> MAPPER.getNodeFactory().nullNode();
    };
  }
}
