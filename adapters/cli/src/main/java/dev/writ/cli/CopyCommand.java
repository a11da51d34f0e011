package dev.writ.cli;

import dev.writ.admin.Admin;
import dev.writ.admin.Copy;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.json.Json;
import java.nio.file.Files;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "copy",
    description =
        "Back up, restore or move the store: copy it to a new folder or an empty PostgreSQL database.")
final class CopyCommand implements Subcommand {
  @Parameters(paramLabel = "TARGET", description = "A folder, or a JDBC URL.")
  String place = "";

  @Override
  public Report execute(Host host) {
    Storage source = host.storage().existing();
    var memory =
        source
            .memory(source.open())
            .filter(
                unused ->
                    source
                        .folder()
                        .filter(folder -> Files.exists(folder.resolve(Storage.MEMORIES)))
                        .isPresent());
    try (Storage target = new Storage(place, Map.of())) {
      Copy copy =
          target
              .folder()
              .map(
                  folder ->
                      DuckDbStore.copy(
                          source.raw(),
                          folder,
                          partial ->
                              memory.ifPresent(
                                  kept -> kept.copyTo(partial.resolve(Storage.MEMORIES)))))
              .orElseGet(() -> Admin.of(source.raw()).copyTo(target.raw()));
      boolean left = memory.isPresent() && target.folder().isEmpty();
      return Damages.report(
          Json.object()
              .with("runs", copy.runs())
              .with("artifacts", copy.artifacts())
              .with("memoryLeftBehind", left),
          new Page()
              .line(
                  "Copied "
                      + Page.count(copy.runs(), "run")
                      + " and "
                      + Page.count(copy.artifacts(), "artifact")
                      + "."
                      + (left
                          ? " Long-term memory was not copied, since a database holds none."
                          : "")),
          copy.damage());
    }
  }
}
