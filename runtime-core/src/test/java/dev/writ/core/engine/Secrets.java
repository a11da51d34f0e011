package dev.writ.core.engine;

import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import dev.writ.tool.Component;
import java.util.Optional;

/** A source of one secret, whose value a test can change or take away. */
final class Secrets implements SecretSource, Component {
  static final Secret KEY = Secret.env("KEY");
  volatile String value;

  Secrets(String value) {
    this.value = value;
  }

  @Override
  public String name() {
    return "env";
  }

  @Override
  public Optional<String> resolve(Secret secret, Authority authority) {
    return Optional.ofNullable(value);
  }

  @Override
  public void addTo(Component.Registry registry) {
    registry.provide(SecretSource.class, this);
  }
}
