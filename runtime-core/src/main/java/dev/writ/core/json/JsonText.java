package dev.writ.core.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads JSON text into values. */
final class JsonText {
  /** Sizes are the host's to limit, so the parser's own limits on text are lifted. */
  static final StreamReadConstraints CONSTRAINTS =
      StreamReadConstraints.builder()
          .maxStringLength(Integer.MAX_VALUE)
          .maxNameLength(Integer.MAX_VALUE)
          .maxNumberLength(1100)
          .maxNestingDepth(512)
          .build();

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(CONSTRAINTS)
          .build();

  private JsonText() {}

  static JsonValue parse(String text) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      parser.nextToken();
      JsonValue value = read(parser);
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "Expected one value, found more after it");
      }
      return value;
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      // A single line is often one of a file's, and its reader names which.
      String line = at != null && text.contains("\n") ? "line " + at.getLineNr() + ", " : "";
      String place = at == null ? "" : " at " + line + "column " + at.getColumnNr();
      // The parser's message ends in advice about its own settings, which nobody here can change.
      String reason =
          e.getOriginalMessage()
              .replaceFirst(
                  "(?s)(: enable `|, from `| \\(start marker| \\(for \\w+ starting).*", "");
      throw new WritException(ErrorCode.INVALID_JSON, "Not JSON" + place + ": " + reason, e);
    } catch (IOException | NumberFormatException e) {
      throw new WritException(ErrorCode.INVALID_JSON, "Not JSON: " + e.getMessage(), e);
    }
  }

  /** Reads the value that starts at the parser's current token. */
  static JsonValue read(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == null) {
      throw new JsonParseException(parser, "Expected a value, found the end");
    }
    return switch (token) {
      case START_OBJECT -> {
        Map<String, JsonValue> members = new HashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          String name = parser.currentName();
          parser.nextToken();
          members.put(name, read(parser));
        }
        yield JsonObject.of(members);
      }
      case START_ARRAY -> {
        List<JsonValue> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(read(parser));
        }
        yield JsonArray.of(items);
      }
      case VALUE_STRING -> new JsonString(parser.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new JsonNumber(parser.getDecimalValue());
      case VALUE_TRUE, VALUE_FALSE -> new JsonBoolean(parser.getBooleanValue());
      case VALUE_NULL -> JsonNull.NULL;
      default -> throw new JsonParseException(parser, "Expected a value, found " + token);
    };
  }
}
