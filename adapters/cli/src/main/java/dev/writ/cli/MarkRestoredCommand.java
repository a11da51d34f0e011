package dev.writ.cli;

import dev.writ.admin.Admin;
import dev.writ.json.Json;
import picocli.CommandLine.Command;

@Command(
    name = "mark-restored",
    description =
        "Hold the unfinished runs of a store that was restored by other means than 'writ copy'. Stop its runtimes first.")
final class MarkRestoredCommand implements Subcommand {
  @Override
  public Report execute(Host host) {
    long generation = Admin.of(host.storage().existing().raw()).markRestored();
    return new Report(
        Exit.SUCCESS,
        Json.object().with("generation", generation),
        new Page()
            .line(
                "The store is now in generation "
                    + generation
                    + ". Its unfinished runs are held until they are released."));
  }
}
