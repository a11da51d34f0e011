package dev.writ.http;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP client that goes only where a run's {@link Authority} allows. It looks a host up once,
 * checks every address, and connects to those alone. It keeps no cookies, answers no challenges and
 * never sends a request twice. Thread-safe, and runs with different policies may share it.
 *
 * <p>It holds nothing until the first {@link #send}. From then on it has daemon threads and
 * connections, until {@link #release}.
 *
 * <p>Loopback, private, link-local, metadata, carrier-grade NAT, unique-local, unspecified,
 * multicast, documentation, reserved, 6to4 and Teredo addresses are not public. An IPv4-mapped or
 * NAT64 address counts as the IPv4 address inside it. A URL with a user name or password is always
 * denied. Connections are pooled by their checked addresses. A reply's headers may have 64 KiB.
 *
 * <p>A live run does not start if a URL whose origin its manifest spells out is denied or does not
 * resolve. A dry run checks each URL, but looks nothing up. The client speaks HTTP/1.1.
 */
public final class Http {
  static final String USER_AGENT = "Writ";
  private static final int MAX_REDIRECTS = 10;

  private final Router router;
  private final Trust trust;
  private final Duration connectTimeout;
  private final Duration idleTimeout;
  private final Map<Trust, Http> derived = new ConcurrentHashMap<>();
  private @Nullable Client client;

  private Http(Router router, Trust trust, Duration connectTimeout, Duration idleTimeout) {
    this.router = router;
    this.trust = trust;
    this.connectTimeout = connectTimeout;
    this.idleTimeout = idleTimeout;
  }

  /** A client with the defaults of {@link Builder}. */
  public static Http create() {
    return builder().build();
  }

  /** Starts configuring a client. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * The grants that a URL needs, as far as it shows them: its host, and {@code privateNetwork} for
   * plain HTTP, localhost or an address that is not public.
   */
  public static Map<Grant, List<String>> grantsFor(URI url) {
    Target target = Target.of(url);
    Map<Grant, List<String>> grants = new LinkedHashMap<>();
    grants.put(Grant.HOSTS, List.of(target.endpoint().host()));
    if (target.isPrivate()) {
      grants.put(Grant.PRIVATE_NETWORK, List.of());
    }
    return Collections.unmodifiableMap(grants);
  }

  /**
   * Checks a URL's scheme, user information, host, port and literal address, with no network.
   *
   * @throws WritException {@code denied}, naming the grant to add, or {@code invalid_input} if the
   *     URL has no valid host
   */
  public void authorise(URI url, Authority authority) {
    Target.of(url).authorise(authority);
  }

  /**
   * Like {@link #authorise}, and also looks the host up and checks every address. It connects
   * nowhere, and {@link #send} checks again.
   *
   * @throws WritException also {@code not_found}, if the host or its proxy cannot be resolved
   */
  public void preflight(URI url, Authority authority) {
    try {
      router.route(Target.of(url), authority);
    } catch (NotSentException e) {
      throw new WritException(ErrorCode.NOT_FOUND, String.valueOf(e.getMessage()), e);
    }
  }

  /**
   * Sends a request once, and returns when the reply's headers have arrived. A redirect is the
   * reply unless {@code redirects} is granted and following it sends no write or body again. Each
   * hop is checked against the grants. If a tool's rules read its address, send {@linkplain
   * HttpRequest#withoutRedirects without redirects}, and have each one {@linkplain
   * dev.writ.tool.ToolCall#authorise authorised}.
   *
   * @throws WritException {@code denied}, before anything is sent
   * @throws NotSentException if no byte of the request was written
   * @throws IOException otherwise. <b>The server may have acted on the request</b>, as it may have
   *     after an interrupt.
   */
  public HttpReply send(HttpRequest request, Authority authority)
      throws IOException, InterruptedException {
    return send(request, authority, HopCheck.NONE, HopCheck.NONE);
  }

  /**
   * @param redirectCheck comes first for each redirect, before its host is looked up
   * @param check comes last for every request, the first one too
   */
  HttpReply send(HttpRequest request, Authority authority, HopCheck redirectCheck, HopCheck check)
      throws IOException, InterruptedException {
    HttpRequest current = request;
    HttpReply reply = hop(current, authority, check);
    for (int followed = 0; ; followed++) {
      Optional<String> location = reply.header("location");
      if (location.isEmpty()
          || !current.canFollow(reply.status())
          || !authority.allows(Grant.REDIRECTS)) {
        return reply;
      }
      reply.close();
      try {
        if (followed == MAX_REDIRECTS) {
          throw new WritException(
              ErrorCode.LIMIT_EXCEEDED, "It is redirected more than " + MAX_REDIRECTS + " times.");
        }
        current = current.redirected(reply.status(), current.target().resolve(location.get()));
        redirectCheck.before(current);
        reply = hop(current, authority, check);
      } catch (WritException e) {
        throw unfollowed(request, e.code(), e);
      } catch (AnsweredException e) {
        throw unfollowed(request, e.code(), e);
      } catch (IOException e) {
        throw unfollowed(request, ErrorCode.TOOL_FAILED, e);
      }
    }
  }

  /** Takes only the cause of a later hop's failure, whose own type says that nothing was sent. */
  private static IOException unfollowed(HttpRequest first, ErrorCode code, Exception failure) {
    return new AnsweredException(
        code,
        first + " was sent, but its redirect cannot be followed. " + failure.getMessage(),
        failure.getCause());
  }

  private HttpReply hop(HttpRequest request, Authority authority, HopCheck check)
      throws IOException, InterruptedException {
    Route route = router.route(request.target(), authority);
    check.before(request);
    if (Thread.interrupted()) {
      throw new InterruptedException(); // A look-up does not notice it.
    }
    return client().send(request, route, idleTimeout);
  }

  private synchronized Client client() throws NotSentException {
    if (client == null) {
      client = Client.start(trust, connectTimeout);
    }
    return client;
  }

  /**
   * A client like this one that also trusts the certificates in a file, which is read now. It
   * shares no connection with this one, and is released with it.
   *
   * @throws WritException {@code invalid_input} if the file cannot be read or holds no certificate
   */
  public Http trusting(Path pemFile) {
    return derived.computeIfAbsent(
        trust.and(pemFile), wider -> new Http(router, wider, connectTimeout, idleTimeout));
  }

  /** Ends all threads and connections, failing requests in flight. A later send starts anew. */
  public void release() {
    derived.values().forEach(Http::release);
    synchronized (this) {
      if (client != null) {
        client.stop();
        client = null;
      }
    }
  }

  /** A further check of a request before it is sent. It refuses by throwing. */
  interface HopCheck {
    HopCheck NONE = request -> {};

    void before(HttpRequest request) throws IOException, InterruptedException;
  }

  /** Looks names up. It must be thread-safe. */
  @FunctionalInterface
  public interface HostResolver {
    /** Every address of a name, in the order to try them. The name is lower-case ASCII. */
    List<InetAddress> resolve(String host) throws IOException;
  }

  /** Configures a client. Not thread-safe. */
  public static final class Builder {
    private HostResolver resolver = host -> List.of(InetAddress.getAllByName(host));
    private Map<String, String> environment = System.getenv();
    private Trust trust = Trust.JVM;
    private Duration connectTimeout = Duration.ofSeconds(15);
    private Duration idleTimeout = Duration.ofMinutes(10);

    private Builder() {}

    /** Sets how names are looked up. The default asks the system. */
    public Builder resolver(HostResolver resolver) {
      this.resolver = requireNonNull(resolver);
      return this;
    }

    /**
     * Sets where HTTPS_PROXY, HTTP_PROXY and NO_PROXY are read, by default from the process.
     *
     * <p>Their lower-case forms win. A proxy's URL may hold Basic credentials, and the proxy needs
     * no grant of its host. NO_PROXY lists {@code *}, domains, {@code host:port} pairs, addresses
     * and CIDR blocks.
     */
    public Builder environment(Map<String, String> environment) {
      this.environment = Map.copyOf(environment);
      return this;
    }

    /** Trusts the certificates in a file, which is read now, besides those that the JVM trusts. */
    public Builder trusting(Path pemFile) {
      trust = trust.and(pemFile);
      return this;
    }

    /** Bounds connecting to each address. The default is 15 seconds. */
    public Builder connectTimeout(Duration timeout) {
      connectTimeout = positive("connectTimeout", timeout);
      return this;
    }

    /**
     * Bounds each silence once connected. The default is ten minutes, since a model may think for
     * long. To bound a whole exchange, interrupt it, as a tool's timeout does.
     */
    public Builder idleTimeout(Duration timeout) {
      idleTimeout = positive("idleTimeout", timeout);
      return this;
    }

    /** Makes the client, which starts nothing yet. */
    public Http build() {
      return new Http(new Router(resolver, environment), trust, connectTimeout, idleTimeout);
    }

    private static Duration positive(String name, Duration timeout) {
      if (timeout.toMillis() < 1) {
        throw new WritException(
            ErrorCode.INVALID_USE, name + " must be at least a millisecond, not " + timeout + ".");
      }
      return timeout;
    }
  }
}
