package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Derivation;
import dev.writ.flow.Flow;
import dev.writ.run.Run;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "repair",
    description =
        "Retry a run on a changed manifest, also executing the steps that changed. Ctrl-C cancels it.")
final class RepairCommand extends DeriveCommand {
  @Option(
      names = "--flow",
      paramLabel = "FLOW",
      required = true,
      description = "The changed manifest. It runs in the source's workspace, wherever it is.")
  @Nullable Path flow;

  @Mixin PackOptions packs = new PackOptions();

  @Mixin FromOption start = new FromOption();
  @Mixin ChangedInputsOption inputs = new ChangedInputsOption();

  @Override
  Derivation derivation(Host host, Run from) {
    Flow changed = host.flow(requireNonNull(flow), packs, policy, !preview);
    return inputs.apply(
        start.apply(Derivation.repair(from.id(), changed)),
        host.isRemote()
            ? host.remote(owner.tenant).inputsOf(changed)
            : Host.plan(changed).inputs());
  }
}
