package dev.writ.http;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A request. Immutable: each setting returns a copy. A bad method, URL or header is a {@link
 * WritException} that repeats no value.
 */
public final class HttpRequest {
  private static final Bounds DEFAULTS = new Bounds(16 << 20, Duration.ZERO, true);
  private static final Pattern TOKEN = Pattern.compile("[A-Za-z0-9!#$%&'*+.^_`|~-]+");
  private static final Pattern PRINTABLE = Pattern.compile("[ -~]*");

  /** These choose the server or frame the message, so they could undo what was checked. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "(?i)host|content-length|transfer-encoding|connection|upgrade|expect|te|trailer|proxy-.*");

  private final String method;
  private final Target target;
  private final List<Map.Entry<String, String>> headers;
  private final @Nullable Body body;
  private final Bounds bounds;

  private HttpRequest(
      String method,
      Target target,
      List<Map.Entry<String, String>> headers,
      @Nullable Body body,
      Bounds bounds) {
    this.method = method;
    this.target = target;
    this.headers = headers;
    this.body = body;
    this.bounds = bounds;
  }

  /** A request with no headers and no body. The method is sent in upper case. */
  public static HttpRequest of(String method, URI url) {
    return of(method, Target.of(url));
  }

  static HttpRequest of(String method, Target target) {
    if (!TOKEN.matcher(method).matches() || method.equalsIgnoreCase("CONNECT")) {
      throw invalid("Expected a method such as GET or POST, and not CONNECT.");
    }
    return new HttpRequest(method.toUpperCase(Locale.ROOT), target, List.of(), null, DEFAULTS);
  }

  /**
   * Sets a header, replacing one of that name. Its value is printable ASCII. The client alone sets
   * those that route and frame a message, such as Host and Content-Length.
   */
  public HttpRequest header(String name, String value) {
    checkHeader(name, value);
    var others = headers.stream().filter(header -> !header.getKey().equalsIgnoreCase(name));
    var all = Stream.concat(others, Stream.of(Map.entry(name, value))).toList();
    return new HttpRequest(method, target, all, body, bounds);
  }

  /** Sets the body to a copy of the bytes. A Content-Type header wins over this type. */
  public HttpRequest body(String contentType, byte[] bytes) {
    checkHeader("Content-Type", contentType);
    Body copy = new Body(contentType, ByteBuffer.wrap(bytes.clone()));
    return new HttpRequest(method, target, headers, copy, bounds);
  }

  /** Bounds the reply's body after it is decompressed. The default is 16 MiB. */
  public HttpRequest maxBytes(long maxBytes) {
    if (maxBytes < 0) {
      throw invalid("maxBytes cannot be negative, and is " + maxBytes + ".");
    }
    return within(new Bounds(maxBytes, bounds.timeout(), bounds.redirects()));
  }

  /**
   * Bounds the time from connecting to the end of the reply, for each hop. By default only the
   * client's timeouts apply.
   */
  public HttpRequest timeout(Duration timeout) {
    if (timeout.toMillis() < 1) {
      throw invalid("A timeout must be at least a millisecond, not " + timeout + ".");
    }
    return within(new Bounds(bounds.maxBytes(), timeout, bounds.redirects()));
  }

  /** Makes a redirect the reply whatever policy grants, so that a status is about this request. */
  public HttpRequest withoutRedirects() {
    return within(new Bounds(bounds.maxBytes(), bounds.timeout(), false));
  }

  private HttpRequest within(Bounds other) {
    return new HttpRequest(method, target, headers, body, other);
  }

  String method() {
    return method;
  }

  Target target() {
    return target;
  }

  List<Map.Entry<String, String>> headers() {
    return headers;
  }

  Optional<Body> content() {
    return Optional.ofNullable(body);
  }

  long limit() {
    return bounds.maxBytes();
  }

  /** Zero if there is no timeout. */
  long timeoutMillis() {
    return bounds.timeout().toMillis();
  }

  /** Whether the method asks the server to change nothing. */
  boolean isRead() {
    return Set.of("GET", "HEAD", "OPTIONS").contains(method);
  }

  /** Whether a reply with this status can be followed without sending a write or a body again. */
  boolean canFollow(int status) {
    boolean repeatable = isRead() && body == null;
    return bounds.redirects()
        && switch (status) {
          case 301, 302 -> repeatable || method.equals("POST");
          case 303 -> true;
          case 307, 308 -> repeatable;
          default -> false;
        };
  }

  /** The read that follows a redirect. Any header may be a credential, so none changes origin. */
  HttpRequest redirected(int status, Target next) {
    boolean sameMethod = method.equals("HEAD") || (isRead() && status != 303);
    var kept =
        headers.stream()
            .filter(header -> next.origin().equals(target.origin()))
            .filter(header -> !header.getKey().toLowerCase(Locale.ROOT).startsWith("content-"))
            .toList();
    return new HttpRequest(sameMethod ? method : "GET", next, kept, null, bounds);
  }

  static void checkHeader(String name, String value) {
    if (!TOKEN.matcher(name).matches()) {
      throw invalid(
          "A header's name has letters, digits and '-', and no spaces or control characters.");
    } else if (RESERVED.matcher(name).matches()) {
      throw invalid("The client sets the header " + name + " itself. Leave it out.");
    } else if (!PRINTABLE.matcher(value).matches()) {
      throw invalid(
          "The header "
              + name
              + " holds a line break or another character that is not printable ASCII.");
    }
  }

  private static WritException invalid(String message) {
    return new WritException(ErrorCode.INVALID_INPUT, message);
  }

  /** The method and the origin. A path, query or header may hold a secret, so none is shown. */
  @Override
  public String toString() {
    return method + " " + target.origin();
  }

  private record Bounds(long maxBytes, Duration timeout, boolean redirects) {}

  record Body(String contentType, ByteBuffer bytes) {}
}
