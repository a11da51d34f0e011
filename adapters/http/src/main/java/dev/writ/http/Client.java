package dev.writ.http;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.HttpProxy;
import org.eclipse.jetty.client.Origin;
import org.eclipse.jetty.client.ProxyAuthenticationProtocolHandler;
import org.eclipse.jetty.client.RedirectProtocolHandler;
import org.eclipse.jetty.client.WWWAuthenticationProtocolHandler;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running Jetty client with its own initiative switched off: it looks nothing up, remembers
 * nothing and sends nothing twice. Each request is tagged with its {@link Route}. Jetty keeps a
 * pool for each tag, and fills it from that route's addresses.
 */
final class Client {
  private static final Logger LOG = LoggerFactory.getLogger(Client.class);
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(30);
  private static final int MAX_CONNECTIONS = 256;
  private static final int MAX_HEADER_BYTES = 64 << 10;

  private final HttpClient jetty = new PinnedJetty();
  private final Threads threads = new Threads();
  private final ExecutorService workers = Executors.newCachedThreadPool(threads);
  private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, threads);
  private final Set<Proxy> proxies = new HashSet<>();

  private Client() {}

  static Client start(Trust trust, Duration connectTimeout) throws NotSentException {
    Client client = new Client();
    try {
      client.launch(trust, connectTimeout);
      return client;
    } catch (Exception e) {
      client.stop();
      throw new NotSentException("The HTTP client cannot start: " + e, e);
    }
  }

  private void launch(Trust trust, Duration connectTimeout) throws Exception {
    var tls = new SslContextFactory.Client();
    tls.setSslContext(trust.context());
    timer.setRemoveOnCancelPolicy(true);
    jetty.setSslContextFactory(tls);
    jetty.setExecutor(workers);
    jetty.setScheduler(new ScheduledExecutorScheduler(timer));
    jetty.setHttpCookieStore(new HttpCookieStore.Empty());
    jetty.setFollowRedirects(false);
    jetty.setUserAgentField(new HttpField(HttpHeader.USER_AGENT, Http.USER_AGENT));
    jetty.setConnectTimeout(connectTimeout.toMillis());
    jetty.setIdleTimeout(KEEP_ALIVE.toMillis());
    jetty.setDestinationIdleTimeout(KEEP_ALIVE.toMillis());
    jetty.setMaxConnectionsPerDestination(MAX_CONNECTIONS);
    jetty.setMaxRequestHeadersSize(MAX_HEADER_BYTES);
    jetty.setMaxResponseHeadersSize(MAX_HEADER_BYTES);
    jetty.start();
    // Starting installs these.
    jetty.getContentDecoderFactories().clear();
    jetty.getProtocolHandlers().remove(RedirectProtocolHandler.NAME);
    jetty.getProtocolHandlers().remove(WWWAuthenticationProtocolHandler.NAME);
    jetty.getProtocolHandlers().remove(ProxyAuthenticationProtocolHandler.NAME);
  }

  HttpReply send(HttpRequest request, Route route, Duration idleTimeout)
      throws IOException, InterruptedException {
    route.proxy().ifPresent(this::install);
    return new Exchange(request, route).send(jetty, idleTimeout);
  }

  private synchronized void install(Proxy proxy) {
    if (!proxies.add(proxy)) {
      return;
    }
    var address = new Origin.Address(proxy.endpoint().host(), proxy.endpoint().port());
    jetty
        .getProxyConfiguration()
        .addProxy(
            new HttpProxy(address, proxy.secure()) {
              @Override
              public boolean matches(Origin origin) {
                return origin.getTag() instanceof Route route
                    && route.proxy().equals(Optional.of(proxy));
              }
            });
    // Jetty makes the CONNECT request itself, so this is the only way to add to it.
    jetty
        .getRequestListeners()
        .addBeginListener(
            request -> {
              if (request.getMethod().equals("CONNECT")
                  && address.equals(new Origin.Address(request.getHost(), request.getPort()))) {
                proxy
                    .authorization()
                    .ifPresent(
                        value ->
                            request.headers(
                                fields -> fields.put(HttpHeader.PROXY_AUTHORIZATION, value)));
              }
            });
  }

  /** Fails the requests in flight, and returns when the threads have ended. */
  void stop() {
    boolean interrupted = Thread.interrupted(); // It would cut the stopping short.
    try {
      try {
        jetty.stop();
      } finally {
        timer.shutdownNow();
        workers.shutdown();
      }
      threads.join();
    } catch (InterruptedException e) {
      interrupted = true;
    } catch (Exception e) {
      LOG.warn("The HTTP client did not stop cleanly.", e);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
