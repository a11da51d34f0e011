package dev.writ.models;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Optional;

/** The settings of one model, which fit their schema. */
record Settings(JsonObject values) {
  static WritException invalid(String message) {
    return new WritException(ErrorCode.INVALID_INPUT, message);
  }

  boolean has(String name) {
    return values.find(name).isPresent();
  }

  String model() {
    return values.get("model").asText();
  }

  Optional<String> text(String name) {
    return values.find(name).map(JsonValue::asText);
  }

  Optional<Long> whole(String name) {
    return values.find(name).map(JsonValue::asLong);
  }

  boolean flag(String name, boolean otherwise) {
    return values.find(name).map(JsonValue::asBoolean).orElse(otherwise);
  }

  boolean stream() {
    return flag("stream", false);
  }

  boolean strict() {
    return flag("strict", true);
  }

  Optional<Secret> secret(String name) {
    try {
      return values.find(name).map(Secret::fromJson);
    } catch (WritException e) {
      throw invalid("'" + name + "': " + e.getMessage());
    }
  }

  /** The base URL without a final slash. An error never quotes it: it may hold a key. */
  Optional<String> baseUrl() {
    return text("baseUrl").map(Settings::checked);
  }

  private static String checked(String url) {
    try {
      URI address = new URI(url);
      if (url.matches("https?://[^?#@]+") && address.getHost() != null) {
        return url.endsWith("/") ? url.substring(0, url.length() - 1) : url;
      }
    } catch (URISyntaxException quotesTheUrl) {
      throw invalid("'baseUrl' is not a URL. Write it as https://host/path.");
    }
    throw invalid(
        "'baseUrl' must be an http or https URL with no user, query or fragment."
            + " A key belongs under 'apiKey'.");
  }

  /** Refuses whichever of these settings are present. */
  void refuse(String reason, List<String> names) {
    for (String name : names) {
      if (has(name)) {
        throw invalid("'%s' cannot be used %s. Remove it.".formatted(name, reason));
      }
    }
  }

  /** A request with the options that are sent as they are. */
  ObjectNode request(List<Setting> options) {
    ObjectNode request = Wire.object();
    options.forEach(option -> option.copy(values, request));
    return request;
  }
}
