package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.http.Http;
import dev.writ.http.HttpReply;
import dev.writ.http.HttpRequest;
import dev.writ.http.NotSentException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Authority;
import dev.writ.policy.Dataset;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * The way to a running host's HTTP API. Its problems become the errors that a store would have
 * given.
 */
final class Link implements AutoCloseable {
  /** The variable that names a PEM file of further certificate authorities to trust. */
  static final String AUTHORITIES = "WRIT_CA_FILE";

  private static final ErrorCode UNAVAILABLE = new ErrorCode("unavailable");
  private static final long MAX_REPLY_BYTES = 1L << 31;
  private static final int MAX_SLOWDOWNS = 10;
  private static final int LONGEST_POLL_SECONDS = 30;

  private final Http http;
  private final URI base;
  private final String token;
  private final Authority authority;

  /** Reads a reply's body. */
  @FunctionalInterface
  interface BodyReader<T> {
    T read(InputStream body) throws IOException;
  }

  /**
   * The operator named the host, and so grants it, wherever it is. Nothing else is granted, so the
   * token follows no redirect.
   */
  private record Named(List<String> hosts) implements Authority {
    @Override
    public Optional<Path> workspace() {
      return Optional.empty();
    }

    @Override
    public List<String> entries(Grant grant) {
      return grant.equals(Grant.HOSTS) ? hosts : List.of();
    }

    @Override
    public boolean allows(Grant grant, Predicate<String> covers) {
      return grant.equals(Grant.PRIVATE_NETWORK) || entries(grant).stream().anyMatch(covers);
    }

    @Override
    public boolean allows(Secret secret) {
      return false;
    }

    @Override
    public Optional<Dataset> dataset(String id) {
      return Optional.empty();
    }
  }

  Link(String url, String token) {
    this(url, token, "");
  }

  /** Also trusts the certificate authorities in a file, unless its name is empty. */
  Link(String url, String token, String authorities) {
    this.base = parse(url);
    this.http = authorities.isEmpty() ? Http.create() : trusting(authorities);
    this.token = token;
    this.authority = new Named(Http.grantsFor(base).getOrDefault(Grant.HOSTS, List.of()));
    if (token.isBlank()) {
      throw new WritException(
          ErrorCode.INVALID_USE, "--url needs a token of that host. Set WRIT_TOKEN.");
    }
  }

  private static Http trusting(String authorities) {
    try {
      return Http.builder().trusting(Path.of(authorities)).build();
    } catch (WritException e) {
      throw new WritException(e.code(), AUTHORITIES + ": " + e.getMessage(), e);
    }
  }

  private static URI parse(String url) {
    String form = "--url takes an address such as http://127.0.0.1:8420, with no user or query.";
    try {
      if (!url.matches("https?://[^@?#]+")) {
        throw new WritException(ErrorCode.INVALID_USE, form);
      }
      return new URI(url.replaceFirst("(/api/v1)?/*$", ""));
    } catch (URISyntaxException e) {
      throw new WritException(ErrorCode.INVALID_USE, form, e);
    }
  }

  JsonObject get(String path) {
    return send(request("GET", path), Link::json);
  }

  <T> T get(String path, BodyReader<T> reader) {
    return send(request("GET", path), reader);
  }

  JsonObject post(String path, JsonObject body) {
    return send(
        request("POST", path)
            .body("application/json", body.toString().getBytes(StandardCharsets.UTF_8)),
        Link::json);
  }

  /** Returns once the host can take the run no further. */
  void await(String path) {
    await(path, ChronoUnit.FOREVER.getDuration());
  }

  /** Whether the host came to that point in time. */
  boolean await(String path, Duration timeout) {
    Duration left = timeout;
    do {
      long seconds =
          left.toSeconds() >= LONGEST_POLL_SECONDS
              ? LONGEST_POLL_SECONDS
              : Math.max(1, left.plusMillis(999).toSeconds());
      if (exchange(request("GET", path + "?wait=" + seconds), (status, body) -> status != 202)) {
        return true;
      }
      left = left.minusSeconds(seconds);
    } while (left.compareTo(Duration.ZERO) > 0);
    return false;
  }

  static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }

  private HttpRequest request(String method, String path) {
    return HttpRequest.of(method, URI.create(base + "/api/v1" + path))
        .header("Authorization", "Bearer " + token.strip())
        .maxBytes(MAX_REPLY_BYTES);
  }

  private <T> T send(HttpRequest request, BodyReader<T> reader) {
    return exchange(request, (status, body) -> reader.read(body));
  }

  @FunctionalInterface
  private interface ReplyReader<T> {
    T read(int status, InputStream body) throws IOException;
  }

  /** Only a request that the host turned away unread is sent again. */
  private <T> T exchange(HttpRequest request, ReplyReader<T> reader) {
    try {
      for (int attempt = 0; ; attempt++) {
        try (HttpReply reply = http.send(request, authority)) {
          if (reply.status() / 100 == 2) {
            return reader.read(reply.status(), reply.body());
          } else if (reply.status() != 429 || attempt == MAX_SLOWDOWNS) {
            throw problem(reply);
          }
        }
        TimeUnit.SECONDS.sleep(1);
      }
    } catch (NotSentException e) {
      String check =
          base.getScheme().equals("https")
              ? "Check that the host is running, and name a private CA in " + AUTHORITIES + ". "
              : "Check that the host is running. ";
      throw new WritException(
          UNAVAILABLE, "Nothing answers at " + base + ". " + check + e.getMessage(), e);
    } catch (IOException e) {
      throw new WritException(
          UNAVAILABLE,
          "No usable reply came from " + base + ", which may have acted. " + e.getMessage(),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WritException(ErrorCode.CANCELLED, "Interrupted.", e);
    }
  }

  private WritException problem(HttpReply reply) throws IOException {
    if (!reply.header("Content-Type").orElse("").startsWith("application/problem+json")) {
      return new WritException(
          UNAVAILABLE,
          base
              + " answered with status "
              + reply.status()
              + ", and not as Writ does. Check the address.");
    }
    JsonObject problem = json(reply.body());
    ErrorCode code = new ErrorCode(problem.get("code").asText());
    return problem
        .find("problems")
        .map(
            all ->
                new WritException(
                    code, all.asList().stream().map(one -> one.as(Problem.class)).toList()))
        .orElseGet(() -> new WritException(code, problem.get("detail").asText()));
  }

  private static JsonObject json(InputStream body) throws IOException {
    try {
      return Json.parse(TextFile.decode("The reply", body.readNBytes(1 << 28), UNAVAILABLE))
          .asObject();
    } catch (WritException e) {
      throw new IOException("It is not Writ's JSON. Check the address.", e);
    }
  }

  @Override
  public void close() {
    http.release();
  }
}
