package dev.writ.packs;

import static java.util.Objects.requireNonNull;

import dev.writ.flow.Flow;
import dev.writ.http.Http;
import dev.writ.http.HttpReply;
import dev.writ.http.HttpRequest;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Dataset;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.policy.Secret;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The requests of one reading. They go only where the root manifest points, and never where a pack
 * alone does.
 */
final class Network implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private final Options options;
  private final JsonValue rootPolicy;
  private final List<URI> named;
  private final Http http;

  Network(Options options, Flow root, List<Requirement> requirements) {
    this.options = options;
    this.rootPolicy =
        root.toJson() instanceof JsonObject manifest
            ? manifest.find("policy").orElse(JsonObject.EMPTY)
            : JsonObject.EMPTY;
    this.named = requirements.stream().flatMap(each -> each.url().stream()).toList();
    this.http = options.http().get();
  }

  byte[] get(URI url) throws IOException, InterruptedException {
    return send(url, HttpRequest.of("GET", url));
  }

  byte[] post(URI url, String type, byte[] body) throws IOException, InterruptedException {
    return send(
        url,
        HttpRequest.of("POST", url)
            .header("Accept", type + "-result")
            .body(type + "-request", body)
            .withoutRedirects());
  }

  private byte[] send(URI url, HttpRequest bare) throws IOException, InterruptedException {
    Authority authority = authority();
    http.authorise(url, authority);
    HttpRequest request =
        options
            .authorization()
            .apply(url)
            .map(value -> bare.header("Authorization", value))
            .orElse(bare);
    try (HttpReply reply =
        http.send(request.timeout(TIMEOUT).maxBytes(Long.MAX_VALUE), authority)) {
      if (reply.status() != 200) {
        throw new IOException(
            request
                + " was answered with "
                + reply.status()
                + "."
                + (reply.status() / 100 == 3 ? " Name the address that it redirects to." : ""));
      }
      return Archive.bounded(reply.body());
    }
  }

  private Authority authority() {
    Policy declared = Policy.parse(rootPolicy.toString());
    Map<Grant, List<String>> own = new HashMap<>();
    Stream.of(Grant.HOSTS, Grant.PRIVATE_NETWORK, Grant.PROXY)
        .forEach(grant -> own.put(grant, new ArrayList<>(declared.granted(grant))));
    own.put(
        Grant.REDIRECTS,
        List.of("true")); // Each hop needs its host granted, and the bytes their digest.
    for (URI url : named) {
      Map<Grant, List<String>> needed = Http.grantsFor(url);
      int port =
          url.getPort() >= 0 ? url.getPort() : url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
      requireNonNull(own.get(Grant.HOSTS))
          .add(requireNonNull(needed.get(Grant.HOSTS)).get(0) + ":" + port);
      if (needed.containsKey(Grant.PRIVATE_NETWORK)) {
        own.put(Grant.PRIVATE_NETWORK, List.of("true"));
      }
    }
    Function<Grant, List<String>> manifest = grant -> own.getOrDefault(grant, List.of());
    Policy ceiling = options.ceiling();
    return new Layers(ceiling == null ? List.of(manifest) : List.of(manifest, ceiling::granted));
  }

  @Override
  public void close() {
    http.release();
  }

  /** Authority over the network and nothing else. */
  private record Layers(List<Function<Grant, List<String>>> layers) implements Authority {
    @Override
    public Optional<Path> workspace() {
      return Optional.empty();
    }

    @Override
    public List<String> entries(Grant grant) {
      return layers.stream().flatMap(layer -> layer.apply(grant).stream()).toList();
    }

    @Override
    public boolean allows(Grant grant, Predicate<String> covers) {
      return layers.stream().allMatch(layer -> layer.apply(grant).stream().anyMatch(covers));
    }

    @Override
    public Optional<Dataset> dataset(String id) {
      return Optional.empty();
    }

    @Override
    public boolean allows(Secret secret) {
      return false;
    }
  }
}
