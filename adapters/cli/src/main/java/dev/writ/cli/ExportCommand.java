package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.server.internal.RunJson;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = "Write a run to one envelope file, to verify and replay anywhere.")
final class ExportCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "RUN", description = "The run's id.")
  @Nullable RunId id;

  @Parameters(
      index = "1",
      paramLabel = "FILE",
      description = "The envelope, usually *.writ. It is replaced if it exists.")
  @Nullable Path file;

  @Option(
      names = "--sign",
      paramLabel = "FILE",
      description = "Sign it with this Ed25519 private key, in PEM.")
  @Nullable Path key;

  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Run run = owner.open(host).run(requireNonNull(id));
    if (key == null) {
      run.export(requireNonNull(file));
    } else {
      run.exportSigned(requireNonNull(file), Inputs.keyFile(key));
    }
    return new Report(
        Exit.SUCCESS,
        RunJson.of(run, false).with("file", file.toString()),
        new Page()
            .line("Exported run " + run.id() + " (" + run.status() + ") to " + file + ".")
            .line(
                "Next: "
                    + new Hints(null, null, Tenant.DEFAULT, null)
                        .command("replay", file.toString())));
  }
}
