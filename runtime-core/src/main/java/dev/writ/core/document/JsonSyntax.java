package dev.writ.core.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.writ.error.WritException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Feeds JSON to a tree. YAML parsers refuse some JSON, such as tabs and very long keys. */
final class JsonSyntax {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private JsonSyntax() {}

  /** The document, or a {@link WritException} if the text is not one JSON value. */
  static Document read(String text, Tree tree) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      do {
        JsonToken token = parser.nextToken();
        if (token == null) {
          throw tree.syntax(Place.START, "Expected a JSON value, found nothing.");
        }
        Place place = place(parser.currentTokenLocation());
        switch (token) {
          case START_OBJECT, START_ARRAY -> tree.open(token == JsonToken.START_OBJECT, place, null);
          case END_OBJECT, END_ARRAY -> tree.close();
          case FIELD_NAME, VALUE_STRING -> tree.text(parser.getText(), place, null);
          default -> tree.plain(parser.getText(), place, null);
        }
      } while (!parser.getParsingContext().inRoot());
      if (parser.nextToken() != null) {
        throw tree.syntax(
            place(parser.currentTokenLocation()), "Expected one JSON value, found more after it.");
      }
      return tree.document();
    } catch (JsonProcessingException e) {
      // The parser goes on to describe its own settings and state, which help nobody here.
      String reason =
          e.getOriginalMessage().replaceFirst("(?s)(: enable `| \\((start|for|not) ).*", "");
      throw tree.syntax(place(e.getLocation()), "Not valid JSON: " + reason + ".");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Place place(@Nullable JsonLocation at) {
    return at == null ? Place.START : new Place(at.getLineNr(), at.getColumnNr());
  }
}
