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
   *
   * <p>{@code method} is GET by default, and {@code url} is absolute and percent-encoded. A
   * header's value is printable ASCII, a secret's reference, or a list of those to join. Headers
   * that route or frame the message, or override its method, are refused. {@code idempotencyHeader}
   * names a header for the call's key, and {@code onOutage} is {@code wait} or {@code return}.
   *
   * <p>A body of text goes out as {@code text/plain}, and any other as {@code application/json},
   * unless a header gives the type. Rules and approvers see the method in upper case, header names
   * in lower case, and the URL in normal form: {@code HTTPS://Example.com.:443/a/../%62#c} becomes
   * {@code https://example.com/b}. For a redirect they see the input that would send that request,
   * with no body.
   *
   * <p>The output's {@code headers} are in lower case and lack {@code set-cookie}. Its {@code body}
   * is a value if the reply is JSON, and otherwise text, and {@code address} is the IP address
   * connected to. A reply that is binary or over the payload limit fails the call, which is not
   * sent again. A dry run gives 200 and an empty text.
   *
   * <p>Where an outage is not waited out, its status is the result, a failure to connect fails the
   * call as not applied, and a lost reply to a repeatable request is asked for three times. A 303,
   * or a 301 or 302 to a POST, is followed with a GET. Any other redirect of a write is the reply.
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

  /**
   * {@code http.fetch}, which reads a page as text if the site's robots.txt allows it.
   *
   * <p>It also gives the {@code address} and the {@code url} that answered. HTML loses its scripts,
   * styles and link targets. A reply that is not text or JSON, or does not fit its encoding, fails
   * the call. It obeys robots.txt as the agent {@code Writ}, for each redirect too. A 4xx there
   * allows every page, but a 429, a 5xx or a redirect that is not followed allows none. {@code
   * Crawl-delay} is ignored.
   */
  public static Tool<JsonValue> fetch(Http http) {
    return new FetchPage(http).tool();
  }
}
