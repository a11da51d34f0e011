package dev.writ.mcp;

import dev.writ.http.HeaderValues;
import dev.writ.http.Http;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.tool.Access;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A server that speaks streamable HTTP. Each header is a list of texts and references. */
record HttpEndpoint(Http http, URI url, JsonObject headers) implements Endpoint {
  private static final Pattern PROTOCOLS_OWN =
      Pattern.compile("(?i)mcp-.*|accept|content-type|last-event-id");

  HttpEndpoint {
    Http.grantsFor(url); // Refuses a URL that no grant could allow.
    HeaderValues.of(headers);
    headers
        .members()
        .forEach(
            (name, value) -> {
              if (PROTOCOLS_OWN.matcher(name).matches()) {
                throw Server.invalid("The client sets the header " + name + " itself. Remove it.");
              } else if (name.equalsIgnoreCase("Authorization")
                  && value.asList().stream().allMatch(JsonString.class::isInstance)) {
                throw Server.invalid(
                    "Authorization needs a reference to a secret, such as [\"Bearer \", {env: NAME}]. Its value would be stored.");
              }
            });
  }

  @Override
  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
    http.authorise(url, authority);
    return input;
  }

  @Override
  public void preflight(JsonValue with, Authority authority) {
    http.preflight(url, authority);
  }

  @Override
  public List<Secret> secrets() {
    return HeaderValues.of(headers).secrets();
  }

  @Override
  public Map<String, String> credentials(Access access) {
    return HeaderValues.of(headers).resolve(access::secret);
  }

  /** Nothing: each request is checked against the grants of the run that makes it. */
  @Override
  public Object context(Access access) {
    return List.of();
  }

  @Override
  public Channel open(Access access, Map<String, String> credentials) {
    return new HttpChannel(http, url, credentials, access.authority());
  }
}
