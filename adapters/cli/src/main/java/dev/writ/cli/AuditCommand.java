package dev.writ.cli;

import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Policy;
import dev.writ.run.RunId;
import dev.writ.server.internal.Tally;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "audit",
    description =
        "Say what was decided about stored runs' calls, or what another policy would have decided. Changes nothing.")
final class AuditCommand implements Subcommand {
  @Parameters(paramLabel = "RUN", description = "The runs. Default: all that the options select.")
  List<RunId> ids = new ArrayList<>();

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "Judge by these rules, in place of those that applied.")
  @Nullable Path policy;

  @Mixin SearchOptions search = new SearchOptions();
  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    if (!ids.isEmpty() && search.isUsed()) {
      throw new WritException(
          ErrorCode.INVALID_USE, "Name runs, or select them with options, and not both.");
    }
    Policy other = policy == null ? null : Policy.read(policy);
    Runs runs = owner.open(host);
    Tally tally = new Tally();
    Consumer<RunId> add =
        id -> tally.add(id, other == null ? runs.run(id).audit() : runs.run(id).audit(other));
    ids.forEach(add);
    if (ids.isEmpty()) {
      search.forEach(runs, add);
    }
    return TallyView.of(
        tally,
        other == null
            ? "As it was decided at the time."
            : "Each call is judged as it was made, by the rules alone. Grants are not applied.");
  }
}
