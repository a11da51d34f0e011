package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "lock",
    description = {
      "Fetch a manifest's packs into the cache, and write its lock file. Runs nothing.",
      "",
      "With --json it prints packs, the names that the manifest lists."
    })
final class LockCommand implements Subcommand {
  @Parameters(paramLabel = "FLOW", description = "The manifest, in YAML or JSON.")
  @Nullable Path flow;

  @Mixin PackOptions packs = new PackOptions();

  @Override
  public Report execute(Host host) {
    JsonObject manifest = packs.read(requireNonNull(flow), null, true).toJson().asObject();
    List<String> names =
        List.copyOf(manifest.find("packs").orElse(JsonObject.EMPTY).asObject().members().keySet());
    return new Report(
        Exit.SUCCESS,
        Json.object().with("packs", names),
        new Page()
            .line(
                names.isEmpty()
                    ? "The manifest names no pack."
                    : "Locked " + String.join(", ", names) + " in " + flow + ".lock."));
  }
}
