package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads JSON without any of the code under test. */
final class Trees {
  static final ObjectMapper MAPPER = new ObjectMapper();

  private Trees() {}

  static JsonNode read(String text) {
    try {
      return MAPPER.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Single quotes stand for double ones. */
  static JsonNode tree(String text) {
    return read(text.replace('\'', '"'));
  }

  static JsonObject object(String text) {
    return Json.parse(text.replace('\'', '"')).asObject();
  }
}
