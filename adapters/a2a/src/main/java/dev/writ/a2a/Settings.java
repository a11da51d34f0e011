package dev.writ.a2a;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.http.HeaderValues;
import dev.writ.http.Http;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * One entry of the section {@code a2a}, with its defaults filled in.
 *
 * @param name the step's name, with its prefix
 * @param url its origin is the only one that gets requests for tasks and files, and the headers
 */
record Settings(
    String name,
    URI url,
    URI card,
    String description,
    HeaderValues headers,
    Duration watch,
    Duration maxPause,
    Duration maxOutage,
    Duration timeout,
    long maxFileBytes) {
  static final JsonObject SCHEMA =
      Json.parse(
              """
      {"type": "object", "additionalProperties": false, "required": ["url"], "properties": {
        "url": {"type": "string", "description": "Where the agent is."},
        "card": {"type": "string", "description": "Its card, if that is not at the well-known path under url."},
        "description": {"type": "string", "description": "What it does, for the agents that may call it."},
        "headers": {
          "type": "object",
          "description": "By name. A value is a text, a reference to a secret, or a list of those to join.",
          "additionalProperties": {"type": ["string", "object", "array"], "items": {"type": ["string", "object"]}}},
        "watch": {"type": "string", "description": "How long one call follows the task. The default is 30s."},
        "maxPause": {"type": "string", "description": "The longest sleep between those calls. The default is 15s."},
        "maxOutage": {"type": "string", "description": "How long the agent may be unreachable before the step asks whether to go on. The default is 10m."},
        "timeout": {"type": "string", "description": "How long it may work on one message. The default is 1d."},
        "maxFileBytes": {"type": "integer", "minimum": 1, "description": "The largest file. The default is 64 MiB."}}}
      """)
          .asObject();

  private static final Pattern OWN_HEADERS = Pattern.compile("(?i)a2a-version|accept|content-type");

  static Settings read(String name, JsonObject given) {
    Set<String> keys = SCHEMA.get("properties").asObject().members().keySet();
    for (String key : given.members().keySet()) {
      if (!keys.contains(key)) {
        throw invalid(
            "a2a:" + name + " has no setting '" + key + "'. Expected one of " + keys + ".");
      }
    }
    Reading read = new Reading("a2a:" + name, given);
    URI url =
        read.setting("url", Settings::url)
            .orElseThrow(() -> invalid("a2a:" + name + " needs a url."));
    if (url.getRawQuery() != null || url.getRawFragment() != null) {
      throw invalid(
          "The url of a2a:"
              + name
              + " cannot have a query or a fragment. Send a key in 'headers'.");
    }
    return new Settings(
        "a2a:" + name,
        url,
        read.setting("card", Settings::url)
            .orElseGet(
                () ->
                    URI.create(
                        url.toString().replaceFirst("/$", "") + "/.well-known/agent-card.json")),
        read.setting("description", JsonValue::asText)
            .orElse("Gives a task to the remote agent " + name + ", and returns its result."),
        read.setting("headers", Settings::headers).orElseGet(() -> HeaderValues.of(Json.object())),
        read.setting("watch", JsonValue::asDuration).orElse(Duration.ofSeconds(30)),
        read.setting("maxPause", JsonValue::asDuration).orElse(Duration.ofSeconds(15)),
        read.setting("maxOutage", JsonValue::asDuration).orElse(Duration.ofMinutes(10)),
        read.setting("timeout", JsonValue::asDuration).orElse(Duration.ofDays(1)),
        read.setting("maxFileBytes", Settings::size).orElse(64L << 20));
  }

  String tool(String member) {
    return name + "/" + member;
  }

  /** The URL that a reference means, if that is on the agent's own origin. */
  Optional<URI> own(String reference) {
    try {
      URI other = (url.getRawPath().isEmpty() ? url.resolve("/") : url).resolve(new URI(reference));
      return origin(other).equals(origin(url)) ? Optional.of(other) : Optional.empty();
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  /** Compares text, so another spelling of the same host counts as another origin. */
  private static String origin(URI url) {
    return (url.getScheme() + "://" + url.getRawAuthority())
        .toLowerCase(Locale.ROOT)
        .replaceFirst("^(https://.*):443$|^(http://.*):80$", "$1$2");
  }

  private static URI url(JsonValue value) {
    try {
      URI url = new URI(value.asText());
      Http.grantsFor(url); // Refuses what no policy could grant.
      return url;
    } catch (URISyntaxException e) {
      throw invalid("Expected a URL: " + e.getReason() + ".");
    }
  }

  private static HeaderValues headers(JsonValue all) {
    for (String name : all.asObject().members().keySet()) {
      if (OWN_HEADERS.matcher(name).matches()) {
        throw invalid("Writ sets the header " + name + " itself. Leave it out.");
      }
    }
    return HeaderValues.of(all);
  }

  private static long size(JsonValue value) {
    if (value.asLong() < 1 || value.asLong() > 1L << 40) {
      throw invalid("Expected a number of bytes from 1 to 1 TiB.");
    }
    return value.asLong();
  }

  private static WritException invalid(String message) {
    return new WritException(ErrorCode.INVALID_INPUT, message);
  }

  private record Reading(String step, JsonObject given) {
    <T> Optional<T> setting(String key, Function<JsonValue, T> reader) {
      try {
        return given.find(key).map(reader);
      } catch (WritException e) {
        throw invalid("The setting '" + key + "' of " + step + " is not valid. " + e.getMessage());
      }
    }
  }
}
