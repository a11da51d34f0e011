package dev.writ.http;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.client.ByteBufferRequestContent;
import org.eclipse.jetty.client.Connection;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.HttpResponseException;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.util.IO;
import org.jspecify.annotations.Nullable;

/** One request, sent once, and the evidence of whether any of it left this process. */
final class Exchange {
  /** What a TLS session reports until its first handshake is complete. */
  private static final String NO_CIPHER = "SSL_NULL_WITH_NULL_NULL";

  private final HttpRequest request;
  private final Route route;
  private final InputStreamResponseListener listener = new InputStreamResponseListener();
  private volatile @Nullable Connection connection;
  private volatile String address = "";

  Exchange(HttpRequest request, Route route) {
    this.request = request;
    this.route = route;
  }

  HttpReply send(HttpClient client, Duration idleTimeout) throws IOException, InterruptedException {
    Request sent = prepare(client).idleTimeout(idleTimeout.toMillis(), TimeUnit.MILLISECONDS);
    Runnable abort = () -> abort(sent);
    sent.onRequestBegin(this::connected).send(listener);
    try {
      return reply(listener.get(Long.MAX_VALUE, TimeUnit.NANOSECONDS), abort);
    } catch (InterruptedException e) {
      abort.run();
      throw e;
    } catch (ExecutionException | TimeoutException e) {
      abort.run();
      throw failure(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  private HttpReply reply(Response response, Runnable abort) {
    Map<String, String> headers = new TreeMap<>();
    for (HttpField field : response.getHeaders()) {
      headers.merge(field.getLowerCaseName(), field.getValue(), (a, b) -> a + ", " + b);
    }
    InputStream bytes = listener.getInputStream();
    if (headers.getOrDefault("content-encoding", "").matches("(?i)(x-)?gzip")) {
      headers.keySet().removeAll(List.of("content-encoding", "content-length"));
      bytes = new Gunzip(bytes);
    }
    ReplyBody body = new ReplyBody(request, response.getStatus(), bytes, abort);
    return new HttpReply(request.target(), response.getStatus(), headers, address, body);
  }

  private Request prepare(HttpClient client) {
    Target target = request.target();
    // The host is set apart because URI cannot hold every valid name.
    Request prepared =
        client
            .newRequest(URI.create(target.scheme() + "://host.invalid" + target.resource()))
            .host(target.endpoint().host())
            .port(target.endpoint().port())
            .method(request.method())
            .timeout(request.timeoutMillis(), TimeUnit.MILLISECONDS)
            .tag(route);
    request
        .content()
        .ifPresent(
            body ->
                prepared.body(
                    new ByteBufferRequestContent(body.contentType(), body.bytes().slice())));
    return prepared.headers(
        fields -> {
          fields.put(HttpHeader.ACCEPT_ENCODING, "gzip");
          request.headers().forEach(header -> fields.put(header.getKey(), header.getValue()));
          if (!target.secure()) { // Inside a tunnel, the server would get the proxy's password.
            route
                .proxy()
                .flatMap(Proxy::authorization)
                .ifPresent(value -> fields.put(HttpHeader.PROXY_AUTHORIZATION, value));
          }
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It says only whether the exchange was over.
  private void abort(Request sent) {
    sent.abort(new AsynchronousCloseException());
    IO.close(listener);
  }

  private void connected(Request begun) {
    Connection opened = begun.getConnection();
    connection = opened;
    if (opened.getRemoteSocketAddress() instanceof InetSocketAddress remote) {
      address = Addresses.text(remote.getAddress());
    }
  }

  private IOException failure(Throwable cause) {
    String what = request + route.proxy().map(proxy -> " through " + proxy).orElse("");
    return mayHaveWritten()
        ? new IOException(what + " got no reply: " + reason(cause), cause)
        : new NotSentException(what + " was not sent: " + reason(cause), cause);
  }

  /**
   * Jetty begins a request before the TLS handshake, and a handshake exception can also come after
   * the request, from a server that wants a client certificate. Only the session can tell.
   */
  private boolean mayHaveWritten() {
    Connection used = connection;
    if (used == null) {
      return false;
    }
    used.close(); // So that the handshake cannot finish, and the request follow, after this looks.
    var tls = request.target().secure() ? used.getSslSessionData() : null;
    return tls == null || !NO_CIPHER.equals(tls.sslSession().getCipherSuite());
  }

  /** A sentence for a failure. Many of Jetty's messages are dumps of its state. */
  static String reason(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof TimeoutException || cause instanceof SocketTimeoutException) {
        return "it timed out.";
      } else if (cause instanceof EOFException || cause instanceof ClosedChannelException) {
        return "the connection was closed.";
      } else if (cause instanceof CertificateException) {
        return "the certificate was refused ("
            + cause.getMessage()
            + "). Check the host's name, or trust its CA.";
      } else if (cause instanceof HttpResponseException refusal) {
        int status = refusal.getResponse().getStatus();
        return refusal.getResponse().getRequest().getMethod().equals("CONNECT")
            ? "the proxy answered " + status + "."
            : "the answer is not valid HTTP.";
      }
    }
    return Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName())
        + ".";
  }
}
