package dev.writ.http;

import dev.writ.policy.Authority;
import dev.writ.policy.Dataset;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import dev.writ.policy.Secret;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An authority of real policies, one for each layer. */
record Grants(List<Policy> layers) implements Authority {
  static final Authority LOCAL = of("{hosts: ['*.test', 127.0.0.1], privateNetwork: true}");

  static Authority of(String... yaml) {
    return new Grants(Stream.of(yaml).map(Policy::parse).toList());
  }

  static Authority local(String more) {
    return of("{hosts: ['*.test', 127.0.0.1], privateNetwork: true, " + more + "}");
  }

  @Override
  public Optional<Dataset> dataset(String id) {
    return Optional.empty();
  }

  @Override
  public Optional<Path> workspace() {
    return Optional.empty();
  }

  @Override
  public List<String> entries(Grant grant) {
    return layers.stream().flatMap(layer -> layer.granted(grant).stream()).toList();
  }

  @Override
  public boolean allows(Grant grant, Predicate<String> covers) {
    return layers.stream().allMatch(layer -> layer.granted(grant).stream().anyMatch(covers));
  }

  @Override
  public boolean allows(Secret secret) {
    return allows(Grant.SECRETS, secret.toString()::equals);
  }
}
