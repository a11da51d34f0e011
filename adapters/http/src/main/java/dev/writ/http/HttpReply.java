package dev.writ.http;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A reply whose status and headers have arrived. Close it. One thread may read its body. */
public final class HttpReply implements AutoCloseable {
  private final Target target;
  private final int status;
  private final Map<String, String> headers;
  private final String address;
  private final ReplyBody body;

  HttpReply(
      Target target, int status, Map<String, String> headers, String address, ReplyBody body) {
    this.target = target;
    this.status = status;
    this.headers = headers;
    this.address = address;
    this.body = body;
  }

  /** The status code. No status is an error. */
  public int status() {
    return status;
  }

  /** A header by its name in any case. Repeated ones are joined with commas. */
  public Optional<String> header(String name) {
    return Optional.ofNullable(headers.get(name.toLowerCase(Locale.ROOT)));
  }

  /**
   * How long the server asks not to be called, by {@code retry-after-ms} or {@code Retry-After}. It
   * is zero if it does not say.
   */
  public Duration retryAfter() {
    return RetryAfter.read(this::header, Instant.now());
  }

  /**
   * The decompressed body, as it arrives. A read throws an {@link IOException} if the body is cut
   * off, stalls or passes the request's {@code maxBytes}. An interrupt ends it with an {@link
   * java.io.InterruptedIOException} and stays set.
   */
  public InputStream body() {
    return body;
  }

  /** The IP address that was connected to, which is the proxy's if one was used. */
  public String address() {
    return address;
  }

  /** Abandons what is unread, together with its connection. */
  @Override
  public void close() {
    body.close();
  }

  /** The URL that answered, after any redirects. */
  Target target() {
    return target;
  }

  /** Every header, by its name in lower case. */
  Map<String, String> headers() {
    return headers;
  }
}
