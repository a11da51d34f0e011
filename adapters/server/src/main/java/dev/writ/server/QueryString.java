package dev.writ.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.Map;

/** Reads a URL's query alike in every web server, of which some pass over what is malformed. */
final class QueryString {
  private QueryString() {}

  /** The values of a parameter that is repeated are joined with commas. */
  static JsonObject parse(String query) {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : query.split("&", -1)) {
      if (!pair.isEmpty()) {
        String[] parts = pair.split("=", 2);
        String value = parts.length == 1 ? "" : decode(parts[1]);
        parameters.merge(decode(parts[0]), value, (first, next) -> first + "," + next);
      }
    }
    return Json.from(parameters).asObject();
  }

  /** It goes by way of bytes, since the JDK's decoder would replace what is not UTF-8. */
  private static String decode(String text) {
    try {
      String bytes = URLDecoder.decode(new String(text.getBytes(UTF_8), ISO_8859_1), ISO_8859_1);
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1))).toString();
    } catch (IllegalArgumentException | CharacterCodingException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "The URL is not well-formed. Percent-encode it as UTF-8.", e);
    }
  }
}
