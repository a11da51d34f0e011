package dev.writ.cli;

import dev.writ.admin.Admin;
import dev.writ.admin.Copy;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.spi.Store;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(
    name = "move",
    description =
        "Move the store to a new folder or an empty PostgreSQL database, where its runs go on. The old store can then only be read.")
final class MoveCommand extends CopyCommand {
  @Override
  Copy toFolder(Store source, Path folder, Consumer<Path> more) {
    return DuckDbStore.move(source, folder, more);
  }

  @Override
  Copy toDatabase(Store source, Store target) {
    return Admin.of(source).moveTo(target);
  }

  @Override
  String outcome(String counts) {
    return "Moved " + counts + ". The old store can now only be read.";
  }
}
