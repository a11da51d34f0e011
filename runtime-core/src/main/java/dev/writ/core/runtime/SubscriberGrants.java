package dev.writ.core.runtime;

import dev.writ.Subscriber;
import dev.writ.Subscription;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.secret.SecretReader;
import dev.writ.core.step.AuthorityValue;
import dev.writ.core.tool.Thrown;
import dev.writ.json.JsonObject;
import dev.writ.policy.Authority;
import dev.writ.policy.Dataset;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a subscriber may use. It belongs to no run, so it has no workspace and no datasets.
 *
 * @param layers the subscription's policy and the ceiling. With neither, nothing is granted.
 */
record SubscriberGrants(List<PolicyValue> layers, SecretReader secrets)
    implements Subscriber.Grants, Authority {
  static SubscriberGrants of(Subscription subscription, Settings settings) {
    List<PolicyValue> layers =
        Stream.concat(
                subscription.policy().map(own -> PolicyValue.fromJson(own.toJson())).stream(),
                Stream.ofNullable(settings.ceiling()))
            .toList();
    return new SubscriberGrants(
        layers.isEmpty() ? List.of(PolicyValue.fromJson(JsonObject.EMPTY)) : layers,
        new SecretReader(settings.catalog()));
  }

  @Override
  public Authority authority() {
    return this;
  }

  @Override
  public String secret(Secret reference) {
    return secrets.resolve(reference, this);
  }

  @Override
  public Optional<Path> workspace() {
    return Optional.empty();
  }

  @Override
  public Optional<Dataset> dataset(String id) {
    return Optional.empty();
  }

  @Override
  public List<String> entries(Grant grant) {
    return layers.stream().flatMap(layer -> layer.granted(grant).stream()).distinct().toList();
  }

  @Override
  public boolean allows(Grant grant, Predicate<String> covers) {
    return layers.stream().allMatch(layer -> layer.granted(grant).stream().anyMatch(covers));
  }

  @Override
  public boolean allows(Secret secret) {
    return layers.stream()
        .allMatch(layer -> AuthorityValue.covers(layer.granted(Grant.SECRETS), secret));
  }

  /** What was thrown, in words that hold none of the secrets that have been read. */
  String describe(Throwable thrown) {
    return secrets.masker().mask(Thrown.describe(thrown));
  }
}
