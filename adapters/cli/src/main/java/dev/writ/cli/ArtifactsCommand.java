package dev.writ.cli;

import dev.writ.admin.Admin;
import dev.writ.admin.Collected;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.spi.StoredArtifact;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "artifacts",
    description = "List, import, verify, export or collect the stored bytes.")
final class ArtifactsCommand implements Subcommand {
  @Parameters(
      paramLabel = "ACTION",
      description =
          "list (the default), import FILE, verify DIGEST, export DIGEST FILE, or collect, which deletes what no run names.")
  List<String> words = new ArrayList<>();

  @Option(names = "--plan", description = "With collect: only show what would be deleted.")
  boolean preview;

  @Option(
      names = "--grace",
      paramLabel = "DURATION",
      description = "With collect: keep what was stored this recently. Default: 1d.")
  @Nullable String grace;

  @Mixin ScopeOption scope = new ScopeOption();

  @Override
  public Report execute(Host host) {
    String action = words.isEmpty() ? "list" : words.get(0);
    Integer arguments =
        Map.of("list", 0, "import", 1, "verify", 1, "export", 2, "collect", 0).get(action);
    if (arguments == null
        || Math.max(1, words.size()) != arguments + 1
        || (!action.equals("collect") && (preview || grace != null))) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Expected list, import FILE, verify DIGEST, export DIGEST FILE, or collect. Only collect takes --plan and --grace.");
    }
    Admin admin = scope.admin(host.storage().existing().open());
    return switch (action) {
      case "import" -> done("Imported", admin.importArtifact(Path.of(words.get(1))));
      case "verify" ->
          done("Verified the " + admin.verifyArtifact(words.get(1)) + " bytes of", words.get(1));
      case "export" -> {
        admin.exportArtifact(words.get(1), Path.of(words.get(2)));
        yield done("Exported", words.get(1));
      }
      case "collect" -> {
        Duration recent = Json.from(grace == null ? "1d" : grace).asDuration();
        Collected collected = preview ? admin.previewCollection(recent) : admin.collect(recent);
        Report listed = list(preview ? "Would delete " : "Deleted ", collected.artifacts());
        yield Damages.report(listed.json(), listed.text(), collected.damage());
      }
      default -> list("", admin.artifacts());
    };
  }

  private static Report done(String what, String digest) {
    return new Report(
        Exit.SUCCESS, Json.object().with("digest", digest), new Page().line(what + " " + digest));
  }

  private static Report list(String what, List<StoredArtifact> artifacts) {
    return new Report(
        Exit.SUCCESS,
        Json.object()
            .with(
                "artifacts",
                artifacts.stream()
                    .map(
                        one ->
                            Json.object()
                                .with("tenant", one.tenant().name())
                                .with("digest", one.address())
                                .with("size", one.size()))
                    .toList()),
        new Page()
            .line(what + Page.count(artifacts.size(), "artifact") + ".")
            .table(
                "  ",
                artifacts.stream()
                    .map(one -> List.of(one.tenant().name(), one.address(), one.size() + " bytes"))
                    .toList()));
  }
}
