package dev.writ.cli;

import dev.writ.admin.Admin;
import dev.writ.admin.Copy;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.json.Json;
import dev.writ.retrieval.LuceneMemory;
import dev.writ.spi.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "copy",
    description = {
      "Back up or restore the store: copy it to a new folder or an empty PostgreSQL database. The copy's unfinished runs are held.",
      "",
      "It lists what it could not read as damage, and then exits with 4."
    })
class CopyCommand implements Subcommand {
  @Parameters(paramLabel = "TARGET", description = "A folder, or a JDBC URL.")
  String place = "";

  @Override
  public Report execute(Host host) {
    Storage source = host.storage().existing();
    // Memory is copied as it is kept, so like the store it needs no key.
    Optional<LuceneMemory> memory =
        source
            .folder()
            .filter(folder -> Files.exists(folder.resolve(Storage.MEMORIES)))
            .flatMap(unused -> source.memory(source.raw()));
    Consumer<Path> more =
        partial -> memory.ifPresent(kept -> kept.copyTo(partial.resolve(Storage.MEMORIES)));
    try (Storage target = new Storage(place, Map.of())) {
      Store store = source.raw();
      Copy copy =
          target
              .folder()
              .map(folder -> toFolder(store, folder, more))
              .orElseGet(() -> toDatabase(store, target.raw()));
      boolean left = memory.isPresent() && target.folder().isEmpty();
      return Damages.report(
          Json.object()
              .with("runs", copy.runs())
              .with("artifacts", copy.artifacts())
              .with("memoryLeftBehind", left),
          new Page()
              .line(
                  outcome(
                          Page.count(copy.runs(), "run")
                              + " and "
                              + Page.count(copy.artifacts(), "artifact"))
                      + (left
                          ? " Long-term memory was not copied, since a database holds none."
                          : "")),
          copy.damage());
    }
  }

  Copy toFolder(Store source, Path folder, Consumer<Path> more) {
    return DuckDbStore.copy(source, folder, more);
  }

  Copy toDatabase(Store source, Store target) {
    return Admin.of(source).copyTo(target);
  }

  String outcome(String counts) {
    return "Copied " + counts + ". The copy's unfinished runs are held until they are released.";
  }
}
