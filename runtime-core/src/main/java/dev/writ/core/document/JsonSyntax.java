package dev.writ.core.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.util.Optional;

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

  /** The document; empty if the text is not one JSON value, since it may still be YAML. */
  static Optional<Document> read(String text, Tree tree) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      do {
        JsonToken token = parser.nextToken();
        if (token == null) {
          return Optional.empty();
        }
        JsonLocation at = parser.currentTokenLocation();
        Place place = new Place(at.getLineNr(), at.getColumnNr());
        switch (token) {
          case START_OBJECT, START_ARRAY -> tree.open(token == JsonToken.START_OBJECT, place, null);
          case END_OBJECT, END_ARRAY -> tree.close();
          case FIELD_NAME, VALUE_STRING -> tree.text(parser.getText(), place, null);
          default -> tree.plain(parser.getText(), place, null);
        }
      } while (!parser.getParsingContext().inRoot());
      return parser.nextToken() == null ? Optional.of(tree.document()) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
