package dev.writ.server;

import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.replay.Envelope;
import dev.writ.tool.Component;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves a runtime's HTTP API under {@code /api/v1}, and the console at {@code /}. Thread-safe.
 *
 * <pre>
 * WritServer.builder(writ).flows(refunds).token(secret, Caller.of("ana", Role.OPERATOR)).start();
 * </pre>
 *
 * <p>It speaks plain HTTP. <b>Beyond this machine, put it behind a proxy that adds TLS.</b>
 */
public final class WritServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WritServer.class);

  private final Server jetty;
  private final URI uri;
  private final CountDownLatch closing;

  private WritServer(Server jetty, URI uri, CountDownLatch closing) {
    this.jetty = jetty;
    this.uri = uri;
    this.closing = closing;
  }

  /** Starts configuring a server for a runtime, which it uses and does not close. */
  public static Builder builder(Writ writ) {
    return new Builder(requireNonNull(writ, "writ"));
  }

  /** Where it listens, such as {@code http://127.0.0.1:8420}. */
  public URI uri() {
    return uri;
  }

  /** Ends its connections and threads. Runs are not affected. Closing twice is harmless. */
  @Override
  public void close() {
    closing.countDown();
    stop(jetty);
  }

  private static void stop(Server jetty) {
    try {
      jetty.stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (Exception e) {
      LOG.warn("The server did not stop cleanly.", e);
    }
  }

  /** Configures a server. Not thread-safe. */
  public static final class Builder {
    private final Writ writ;
    private final Map<String, Caller> tokens = new HashMap<>();
    private final List<Flow> flows = new ArrayList<>();
    private final List<Component> components = new ArrayList<>();
    private @Nullable Authenticator authenticator;
    private @Nullable Path workspace;
    private String address = "127.0.0.1";
    private int port = 8420;
    private int maxBodyBytes = 16 << 20;
    private int maxConnections = 256;
    private int requestsPerSecond = 200;

    private Builder(Writ writ) {
      this.writ = writ;
    }

    /**
     * Lets in whoever sends this bearer token. Make it long and random: {@code openssl rand -hex
     * 32}.
     */
    public Builder token(String secret, Caller caller) {
      if (!secret.matches("[!-~]{1,1024}")) {
        throw invalid(
            "The token of "
                + caller.name()
                + " must be 1 to 1,024 printable ASCII characters, with no spaces.");
      } else if (tokens.putIfAbsent(Door.fingerprint(secret), caller) != null) {
        throw invalid(
            "The token of " + caller.name() + " was given before. Give each caller its own.");
      }
      return this;
    }

    /** Sets who decides about requests that have none of the {@linkplain #token tokens}. */
    public Builder authenticator(Authenticator own) {
      authenticator = requireNonNull(own, "authenticator");
      return this;
    }

    /**
     * Adds flows that an operator of any tenant may start, or hold a session with, by their names.
     * No other flow can be. An agent is offered as {@code agent.flow().build()}.
     */
    public Builder flows(Flow... offered) {
      flows.addAll(List.of(offered));
      return this;
    }

    /** Sets the workspace of the runs that it starts, in place of each manifest's own folder. */
    public Builder workspace(Path folder) {
      workspace = requireNonNull(folder, "folder");
      return this;
    }

    /** Adds what {@link Envelope#replay} needs: the runtime's Java steps, rules and tools. */
    public Builder replayWith(Component... registered) {
      components.addAll(List.of(registered));
      return this;
    }

    /** Sets the address to listen on. The default is {@code 127.0.0.1}. */
    public Builder address(String host) {
      if (host.isBlank()) {
        throw invalid("Name the address to listen on, such as 127.0.0.1, or 0.0.0.0 for all.");
      }
      address = host;
      return this;
    }

    /** Sets the port, or 0 for any that is free. The default is 8420. */
    public Builder port(int number) {
      port = within("port", number, 0, 65_535);
      return this;
    }

    /** Bounds a request's body. The default is 16 MiB. */
    public Builder maxBodyBytes(int bytes) {
      maxBodyBytes = within("maxBodyBytes", bytes, 1, 1 << 28);
      return this;
    }

    /**
     * Bounds open connections; more wait to be accepted. Half may be event streams or long polls.
     * The default is 256.
     */
    public Builder maxConnections(int connections) {
      maxConnections = within("maxConnections", connections, 2, 10_000);
      return this;
    }

    /**
     * Bounds each caller's requests, and each address's failures to authenticate. The default is
     * 200.
     */
    public Builder requestsPerSecond(int requests) {
      requestsPerSecond = within("requestsPerSecond", requests, 1, 1_000_000);
      return this;
    }

    /**
     * Plans the flows, and listens. The server's threads keep the JVM alive until it is closed.
     *
     * @throws WritException {@code invalid_manifest}; or {@code invalid_use} if there is neither a
     *     token nor an authenticator, or the port cannot be had
     */
    public WritServer start() {
      if (tokens.isEmpty() && authenticator == null) {
        throw invalid("A server lets nobody in without a token. Give it one, or an authenticator.");
      }
      CountDownLatch closing = new CountDownLatch(1);
      List<Route> routes =
          Routes.all(
              writ,
              new Flows(writ, flows, workspace),
              components,
              new Watch(maxConnections / 2, closing));
      Door door = new Door(tokens, authenticator, requestsPerSecond);

      QueuedThreadPool threads = new QueuedThreadPool(maxConnections + 8, 4);
      threads.setName("writ-server");
      Server jetty = new Server(threads);
      HttpConfiguration http = new HttpConfiguration();
      http.setSendServerVersion(false);
      ServerConnector connector = new ServerConnector(jetty, 1, 1, new HttpConnectionFactory(http));
      connector.setHost(address);
      connector.setPort(port);
      connector.setIdleTimeout(30_000);
      jetty.addConnector(connector);
      jetty.addBean(new NetworkConnectionLimit(maxConnections, jetty));
      jetty.setHandler(new Dispatcher(writ, routes, door, maxBodyBytes));
      jetty.setErrorHandler(Problems::malformed);
      try {
        jetty.start();
      } catch (Exception e) {
        stop(jetty);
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
      return new WritServer(
          jetty,
          URI.create("http://" + HostPort.normalizeHost(address) + ":" + connector.getLocalPort()),
          closing);
    }

    private static int within(String name, int value, int least, int most) {
      if (value < least || value > most) {
        throw invalid(name + " must be from " + least + " to " + most + ", not " + value + ".");
      }
      return value;
    }

    private static WritException invalid(String message) {
      return new WritException(ErrorCode.INVALID_USE, message);
    }
  }
}
