package dev.writ.http;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.tool.Resolver;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Normalises and authorises a tool's {@code url}. It looks no name up, since a dry run resolves too
 * and an approved call must not change when DNS does. Addresses are checked at dispatch.
 */
final class UrlResolver implements Resolver<JsonValue> {
  /** A URL whose origin ends before its first template. */
  private static final Pattern KNOWN_ORIGIN = Pattern.compile("([^/?#$]+://[^/?#$]*)[/?#]");

  private final Http http;
  private final UnaryOperator<JsonObject> normaliseRest;

  UrlResolver(Http http, UnaryOperator<JsonObject> normaliseRest) {
    this.http = http;
    this.normaliseRest = normaliseRest;
  }

  static Target target(JsonValue input) {
    return Target.parse(input.asObject().get("url").asText());
  }

  static boolean isTemplate(String text) {
    return text.contains("${{");
  }

  @Override
  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
    Target target = target(input);
    target.authorise(authority);
    return normaliseRest.apply(input.asObject().with("url", target.url()));
  }

  @Override
  public void preflight(JsonValue with, Authority authority) {
    if (with instanceof JsonObject object
        && object.members().get("url") instanceof JsonString url) {
      Matcher origin = KNOWN_ORIGIN.matcher(url.value());
      if (!isTemplate(url.value())) {
        http.preflight(Target.uri(url.value()), authority);
      } else if (origin.lookingAt()) {
        http.preflight(Target.uri(origin.group(1)), authority);
      }
    }
  }
}
