package dev.writ.core.step;

import dev.writ.core.event.RunSetup;
import dev.writ.core.plan.Lifecycle;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.RunState;
import dev.writ.core.store.DatasetValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Dataset;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The authority of one step: what every one of its policies allows.
 *
 * @param layers the manifest's policy and the host's ceilings
 * @param narrowing those of the sub-flows around the step. One that lists no grant of a kind leaves
 *     that kind as it is.
 */
public record AuthorityValue(RunSetup run, List<PolicyValue> layers, List<PolicyValue> narrowing)
    implements Authority {
  /** Of a run as a whole. */
  public static AuthorityValue of(RunSetup run, @Nullable PolicyValue ceiling) {
    return new AuthorityValue(run, run.policies(ceiling), List.of());
  }

  public static AuthorityValue of(RunState state, String step, @Nullable PolicyValue ceiling) {
    return new AuthorityValue(
        state.setup(), state.setup().policies(ceiling), state.narrowing(state.step(step)));
  }

  private Stream<List<String>> granted(Grant grant) {
    return Stream.concat(
        layers.stream().map(layer -> layer.granted(grant)),
        narrowing.stream()
            .map(layer -> layer.granted(grant))
            .filter(entries -> !entries.isEmpty()));
  }

  @Override
  public Optional<Path> workspace() {
    return Optional.ofNullable(run.workspace()).map(Path::of);
  }

  @Override
  public Optional<Dataset> dataset(String id) {
    return Optional.ofNullable(run.facts().datasets().get(id))
        .map(
            hash -> {
              Lifecycle.Dataset declared = run.plan().lifecycle().dataset(id);
              return new DatasetValue(
                  id, declared.version(), hash, workspace().orElseThrow().resolve(declared.path()));
            });
  }

  @Override
  public List<String> entries(Grant grant) {
    return granted(grant).flatMap(List::stream).distinct().toList();
  }

  @Override
  public boolean allows(Grant grant, Predicate<String> covers) {
    return granted(grant).allMatch(entries -> entries.stream().anyMatch(covers));
  }

  @Override
  public boolean allows(Secret secret) {
    return granted(Grant.SECRETS).allMatch(entries -> covers(entries, secret));
  }

  /** Whether one layer's entries grant a secret. */
  public static boolean covers(List<String> entries, Secret secret) {
    return entries.contains(secret.toString())
        || (secret.source().equals("env")
            && entries.stream().noneMatch(entry -> entry.startsWith("env:")));
  }
}
