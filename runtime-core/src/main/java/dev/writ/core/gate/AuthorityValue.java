package dev.writ.core.gate;

import dev.writ.core.policy.PolicyValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The grants of a run: what every one of its policies grants. */
public record AuthorityValue(@Nullable String folder, List<PolicyValue> layers)
    implements Authority {
  @Override
  public Optional<Path> workspace() {
    return Optional.ofNullable(folder).map(Path::of);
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
