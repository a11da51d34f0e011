package dev.writ.server;

import static java.util.Objects.requireNonNull;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.replay.Envelope;
import dev.writ.server.internal.Tls;
import dev.writ.tool.Component;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Serves a runtime's HTTP API under {@code /api/v1}, and the console at {@code /}. Thread-safe.
 *
 * <pre>
 * WritServer.builder(writ).flows(refunds).token(secret, Caller.of("ana", Role.OPERATOR)).start();
 * </pre>
 *
 * <p>It speaks plain HTTP by default. <b>Beyond this machine, give it {@linkplain Builder#tls(Path,
 * Path) a certificate}</b>, or put it behind a proxy that adds TLS.
 */
public final class WritServer implements AutoCloseable {
  private final Mount mount;
  private final EmbeddedJetty jetty;
  private final URI uri;

  private WritServer(Mount mount, EmbeddedJetty jetty, URI uri) {
    this.mount = mount;
    this.jetty = jetty;
    this.uri = uri;
  }

  /** Starts configuring a server for a runtime, which it uses and does not close. */
  public static Builder builder(Writ writ) {
    return new Builder(requireNonNull(writ, "writ"));
  }

  /** Where it listens, such as {@code http://127.0.0.1:8420}. With TLS, the scheme is https. */
  public URI uri() {
    return uri;
  }

  /** Ends its connections and threads. Runs are not affected. Closing twice is harmless. */
  @Override
  public void close() {
    mount.close();
    jetty.stop();
  }

  /** Configures a server. Not thread-safe. */
  public static final class Builder {
    private final Writ writ;
    private final Map<String, Caller> tokens = new HashMap<>();
    private final List<Flow> flows = new ArrayList<>();
    private final List<Component> components = new ArrayList<>();
    private @Nullable Authenticator authenticator;
    private @Nullable Path workspace;
    private @Nullable URI signIn;
    private @Nullable URI signOut;
    private @Nullable SSLContext tls;
    private boolean listens;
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
     * Names the host's own sign-in page, as a path or a URL. The console then links to it in place
     * of asking for a token. It needs an {@linkplain #authenticator authenticator}.
     */
    public Builder signIn(URI page) {
      signIn = SignIn.checked("signIn", page);
      return this;
    }

    /**
     * Names the page that the console's "Sign out" opens, as a path or a URL. It needs an
     * {@linkplain #authenticator authenticator}.
     */
    public Builder signOut(URI page) {
      signOut = SignIn.checked("signOut", page);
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
      listens = true;
      address = host;
      return this;
    }

    /** Sets the port, or 0 for any that is free. The default is 8420. */
    public Builder port(int number) {
      listens = true;
      port = within("port", number, 0, 65_535);
      return this;
    }

    /** Serves HTTPS alone, with the keys of this context. It asks clients for no certificate. */
    public Builder tls(SSLContext context) {
      try {
        context.createSSLEngine();
      } catch (IllegalStateException e) {
        throw invalid("The SSLContext has no keys yet. Call its init first.");
      }
      listens = true;
      tls = context;
      return this;
    }

    /**
     * Serves HTTPS alone, from PEM files, which may be the same file. <b>They are read once,
     * now</b>, so start a new server after a renewal.
     *
     * @param certificateChain the server's certificate and then its issuers, as in {@code
     *     fullchain.pem}
     * @param privateKey its RSA, EC or Ed25519 key, with no password
     * @throws WritException {@code not_found}, or {@code invalid_input} if a file has something
     *     else or the two do not belong together
     */
    public Builder tls(Path certificateChain, Path privateKey) {
      return tls(Tls.from(certificateChain, privateKey));
    }

    /** Bounds a request's body. The default is 16 MiB. */
    public Builder maxBodyBytes(int bytes) {
      maxBodyBytes = within("maxBodyBytes", bytes, 1, 1 << 28);
      return this;
    }

    /**
     * Bounds open connections; more wait to be accepted. Half may be event streams or long polls.
     * The default is 256.
     *
     * <p>One caller may hold a quarter of the streams. A connection that stalls for 30 seconds is
     * closed.
     */
    public Builder maxConnections(int connections) {
      listens = true;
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
      Mount mount = build(maxConnections / 2);
      EmbeddedJetty jetty = new EmbeddedJetty(mount, maxConnections);
      return new WritServer(mount, jetty, jetty.listen(address, port, tls));
    }

    /**
     * Plans the flows, and leaves the listening to the host's own web server.
     *
     * @param maxStreams how many of that server's threads may be held by event streams and long
     *     polls
     * @throws WritException as {@link #start} does, and {@code invalid_use} if the address, the
     *     port, TLS or the number of connections was set
     */
    public Mount mount(int maxStreams) {
      if (listens) {
        throw invalid(
            "A mount does not listen. Set address, port, tls and maxConnections in the host's web server.");
      }
      return build(within("maxStreams", maxStreams, 1, 10_000));
    }

    private Mount build(int maxStreams) {
      if (tokens.isEmpty() && authenticator == null) {
        throw invalid("A server lets nobody in without a token. Give it one, or an authenticator.");
      } else if (authenticator == null && (signIn != null || signOut != null)) {
        throw invalid("signIn and signOut need an authenticator that knows who has signed in.");
      }
      CountDownLatch closing = new CountDownLatch(1);
      List<Route> routes =
          Routes.all(
              writ, new Flows(writ, flows, workspace), components, new Watch(maxStreams, closing));
      Door door = new Door(tokens, authenticator, new SignIn(signIn, signOut), requestsPerSecond);
      return new Mount(new Dispatcher(writ, routes, door, maxBodyBytes), closing);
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
