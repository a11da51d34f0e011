package dev.writ.http;

import dev.writ.json.JsonValue;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.util.Map;

/**
 * Tools that reach the hosts that {@code policy.hosts} grants. A tool registered on its own does
 * not release its client: call {@link Http#release} after closing the runtime.
 */
public final class HttpTools {
  private HttpTools() {}

  /** {@code http.request} and {@code http.fetch}, on a default client of their own. */
  public static Component all() {
    return all(Http.create());
  }

  /** Both tools on this client, which is released when the runtime closes. */
  public static Component all(Http http) {
    Tool<JsonValue> request = request(http);
    Tool<JsonValue> fetch = fetch(http);
    return registry -> {
      registry.add(request);
      registry.add(fetch);
      registry.onClose(http::release);
    };
  }

  /**
   * {@code http.request}, whose kind follows the method. <b>No input can make a POST
   * repeatable</b>, not even {@code idempotencyHeader}: a model may have written it, and the server
   * may ignore it.
   */
  public static Tool<JsonValue> request(Http http) {
    return request(http, Map.of());
  }

  /**
   * {@code http.request} for a host that knows which servers deduplicate. A write to one of them
   * that would be {@code once} carries the call's idempotency key and is {@code keyed}.
   *
   * @param keyHeaders the header that each server reads the key from, by a host as {@code
   *     policy.hosts} writes it. This grants nothing.
   */
  public static Tool<JsonValue> request(Http http, Map<String, String> keyHeaders) {
    return new SendRequest(http, new Deduplication(keyHeaders)).tool();
  }

  /** {@code http.fetch}, which reads a page as text if the site's robots.txt allows it. */
  public static Tool<JsonValue> fetch(Http http) {
    return new FetchPage(http).tool();
  }
}
