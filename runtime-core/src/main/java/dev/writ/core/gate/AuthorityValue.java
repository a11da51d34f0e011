package dev.writ.core.gate;

import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.RunState;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The grants of a run: what every one of its policies grants. */
public record AuthorityValue(@Nullable String folder, List<PolicyValue> layers)
    implements Authority {
  public static AuthorityValue of(RunState state) {
    return new AuthorityValue(state.setup().workspace(), state.setup().policies(state.ceiling()));
  }

  @Override
  public Optional<Path> workspace() {
    return Optional.ofNullable(folder).map(Path::of);
  }

  @Override
  public boolean allows(Secret secret) {
    return layers.stream()
        .map(layer -> layer.granted(Grant.SECRETS))
        .allMatch(
            entries ->
                entries.contains(secret.toString())
                    || (secret.source().equals("env")
                        && entries.stream().noneMatch(entry -> entry.startsWith("env:"))));
  }

  @Override
  public List<String> entries(Grant grant) {
    return layers.stream().flatMap(layer -> layer.granted(grant).stream()).distinct().toList();
  }

  @Override
  public boolean allows(Grant grant, Predicate<String> covers) {
    return layers.stream().allMatch(layer -> layer.granted(grant).stream().anyMatch(covers));
  }
}
