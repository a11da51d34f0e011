package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import dev.writ.tool.Component;
import java.util.Map;
import java.util.Optional;

/** The source of {@code env} secrets: the variables that the command was given. */
final class Environment implements SecretSource, Component {
  private final Map<String, String> variables;

  Environment(Map<String, String> variables) {
    this.variables = variables;
  }

  @Override
  public String name() {
    return "env";
  }

  @Override
  public Optional<String> resolve(Secret secret, Authority authority) {
    return Optional.ofNullable(variables.get(secret.name().asText()))
        .map(value -> LocaleText.check(value, "Its value", ErrorCode.SECRET_MISSING));
  }

  @Override
  public void addTo(Registry registry) {
    registry.provide(SecretSource.class, this);
  }
}
