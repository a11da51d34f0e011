package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.URIUtil;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for a {@link WritServer}. No other class uses Jetty, so a {@link Mount} needs none. */
final class EmbeddedJetty {
  private static final Logger LOG = LoggerFactory.getLogger(WritServer.class);

  private final Server jetty;

  EmbeddedJetty(Mount mount, int maxConnections) {
    QueuedThreadPool threads = new QueuedThreadPool(maxConnections + 8, 4);
    threads.setName("writ-server");
    jetty = new Server(threads);
    jetty.addBean(new NetworkConnectionLimit(maxConnections, jetty));
    jetty.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            // A long poll is silent on purpose. A read or a write that stalls still times out.
            request.addIdleTimeoutListener(timeout -> false);
            try {
              mount.serve(new JettyTransport(request, response));
              callback.succeeded();
            } catch (IOException e) {
              callback.failed(e);
            }
            return true;
          }
        });
    jetty.setErrorHandler(EmbeddedJetty::malformed);
  }

  /** Starts, and says where it listens. */
  URI listen(String address, int port, @Nullable SSLContext tls) {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    SslContextFactory.Server secure = null;
    if (tls != null) {
      secure = new SslContextFactory.Server();
      secure.setSslContext(tls);
      secure.setRenegotiationAllowed(false);
      // There is one site, and a probe or a proxy may know it by a name that is not certified.
      http.addCustomizer(new SecureRequestCustomizer(false));
    }
    ServerConnector connector =
        new ServerConnector(
            jetty,
            1,
            1,
            AbstractConnectionFactory.getFactories(secure, new HttpConnectionFactory(http)));
    connector.setHost(address);
    connector.setPort(port);
    connector.setIdleTimeout(30_000);
    jetty.addConnector(connector);
    try {
      jetty.start();
    } catch (Exception e) {
      stop();
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Cannot listen on "
              + address
              + ":"
              + port
              + " ("
              + Objects.requireNonNullElse(e.getCause(), e)
              + "). Choose another port or address.",
          e);
    }
    String scheme = tls == null ? "http://" : "https://";
    return URI.create(scheme + HostPort.normalizeHost(address) + ":" + connector.getLocalPort());
  }

  void stop() {
    try {
      jetty.stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (Exception e) {
      LOG.warn("The server did not stop cleanly.", e);
    }
  }

  /** Answers what Jetty refuses before any route sees it, such as a header that is too long. */
  private static boolean malformed(Request request, Response response, Callback callback)
      throws IOException {
    int status = response.getStatus();
    Reply reply = new Reply(new JettyTransport(request, response));
    Problems.malformed(reply, status, HttpStatus.getMessage(status));
    reply.end();
    callback.succeeded();
    return true;
  }

  private record JettyTransport(Request request, Response response) implements Transport {
    @Override
    public String method() {
      return request.getMethod();
    }

    /** Jetty has refused a path with an encoded slash, so decoding adds no segment. */
    @Override
    public String path() {
      return URIUtil.decodePath(Request.getPathInContext(request));
    }

    @Override
    public String query() {
      return Objects.requireNonNullElse(request.getHttpURI().getQuery(), "");
    }

    @Override
    public Optional<String> header(String name) {
      return Optional.ofNullable(request.getHeaders().get(name));
    }

    @Override
    public String address() {
      return Request.getRemoteAddr(request);
    }

    @Override
    public InputStream body() {
      return Content.Source.asInputStream(request);
    }

    @Override
    public OutputStream reply(int status, Map<String, String> headers) {
      response.setStatus(status);
      headers.forEach(response.getHeaders()::put);
      return Content.Sink.asOutputStream(response);
    }
  }
}
