package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Reads the settings of a container or an extension, whether a manifest or Java gave them. */
record Settings(JsonObject json) {
  static final String DURATION =
      """
      {"type": "string", "pattern": "^([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?$",
       "description": "Bounds each call, such as 30s or 1h30m. Default: 10m."}""";

  static WritException invalid(String message) {
    return new WritException(ErrorCode.INVALID_INPUT, message);
  }

  static String text(Duration duration) {
    return TimeUnit.MILLISECONDS.convert(duration) + "ms";
  }

  /** Refuses a key that the schema of these settings lacks. */
  Settings only(JsonValue schema) {
    Set<String> known = schema.asObject().get("properties").asObject().members().keySet();
    for (String key : json.members().keySet()) {
      if (!known.contains(key)) {
        throw invalid("'" + key + "' is not a setting. Expected one of " + known + ".");
      }
    }
    return this;
  }

  JsonObject object(String key) {
    return json.find(key).orElse(JsonObject.EMPTY).asObject();
  }

  List<String> texts(String key) {
    return json.find(key).map(JsonValue::asList).orElse(List.of()).stream()
        .map(JsonValue::asText)
        .toList();
  }

  int whole(String key, int least, int most, int fallback) {
    long value = json.find(key).map(JsonValue::asLong).orElse((long) fallback);
    if (value < least || value > most) {
      throw invalid(key + " must be from " + least + " to " + most + ", not " + value + ".");
    }
    return (int) value;
  }

  Duration timeout() {
    try {
      return json.find("timeout").map(JsonValue::asDuration).orElse(Duration.ofMinutes(10));
    } catch (WritException e) {
      throw invalid("timeout must be a duration. " + e.failure().message());
    }
  }
}
