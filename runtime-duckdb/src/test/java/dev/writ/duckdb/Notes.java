package dev.writ.duckdb;

import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.admin.StoreKey;
import dev.writ.flow.Flow;
import dev.writ.policy.Secret;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.testkit.internal.RawBytes;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs that each store a note as an artifact, and a search of every byte that a store holds. */
final class Notes {
  static final String PLANTED = "violet-giraffe-7731";
  static final StoreKey KEY = key('A');
  static final StoreKey NEXT = key('B');
  static final Flow FLOW =
      Flow.parse(
          """
      writ: 1
      name: note
      inputs: {text: {type: string}}
      steps: [{id: keep, uses: keep, with: "${{ inputs.text }}"}]
      """);
  static final Tool<String> KEEP =
      Tool.of(
          "keep",
          EffectKind.IDEMPOTENT,
          String.class,
          (text, call) -> call.artifact("note", bytes(text)));

  private Notes() {}

  private static StoreKey key(char letter) {
    return StoreKey.of(
        Secret.env("WRIT_KEY"), reference -> Optional.of(String.valueOf(letter).repeat(42) + "A="));
  }

  static InputStream bytes(String text) {
    return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
  }

  static Writ open(Store store) {
    return Writ.builder().store(store).register(KEEP).build();
  }

  static Run note(Runs runs, String id, String text) {
    return runs.start(FLOW, RunId.of(id), Map.of("text", text)).await();
  }

  /** The files of a closed store whose name or bytes hold the text. */
  static List<Path> holding(String text, Path folder) throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path file : files(folder)) {
      if ((file + RawBytes.of(file)).contains(text)) {
        found.add(folder.relativize(file));
      }
    }
    return found;
  }

  static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }
}
