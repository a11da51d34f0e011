package dev.writ.packs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Plan;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.junit.jupiter.api.io.TempDir;

/** A folder with a manifest that uses the pack {@code greet}. */
abstract class Project {
  static final String HELLO =
      """
      writ: 1
      name: hello
      version: 1.0.0
      steps: [{id: say, uses: value, with: Hello}]
      outputs: {text: "${{ steps.say.output }}"}
      """;

  /** The files of {@code greet}. */
  static final Map<String, String> GREET =
      Map.of(
          "pack.yaml",
          pack("greet", "flows: {hello: {file: flows/hello.yaml}}"),
          "flows/hello.yaml",
          HELLO);

  @TempDir Path folder;

  static String pack(String name, String rest) {
    return "writ: 1\nname: " + name + "\nversion: 1.2.0\n" + rest + "\n";
  }

  static Map<String, String> greetWith(String path, String text) {
    Map<String, String> files = new TreeMap<>(GREET);
    files.put(path, text);
    return files;
  }

  /** The pack {@code greet}, needing others. */
  static Map<String, String> greetNeeding(String packs) {
    return greetWith("pack.yaml", GREET.get("pack.yaml") + "packs: {" + packs + "}\n");
  }

  Path write(String path, String text) throws IOException {
    Files.createDirectories(folder.resolve(path).getParent());
    return Files.writeString(folder.resolve(path), text);
  }

  Path write(String path, Map<String, String> files) throws IOException {
    for (Map.Entry<String, String> file : files.entrySet()) {
      write(path + "/" + file.getKey(), file.getValue());
    }
    return folder.resolve(path);
  }

  Path manifest(String packs) throws IOException {
    return manifest(packs, "");
  }

  Path manifest(String packs, String rest) throws IOException {
    return write(
        "flow.yaml",
        """
        writ: 1
        name: host
        packs: {%s}
        steps: [{id: a, uses: "flow:hello"}]
        outputs: {text: "${{ steps.a.output.text }}"}
        %s
        """
            .formatted(packs, rest));
  }

  Path lock() {
    return folder.resolve("flow.yaml.lock");
  }

  Packs.Builder packs() {
    return Packs.builder().cache(folder.resolve("cache"));
  }

  Flow read(String packs) throws IOException {
    return packs().build().read(manifest(packs));
  }

  /** Runs the flow, and returns what the pack said. */
  static String said(Flow flow) {
    try (Writ writ = Writ.builder().store(Store.inMemory()).build()) {
      Run run = writ.start(flow, RunId.of("r"), Map.of()).await();
      assertThat(run.failure()).isEmpty();
      return run.outputs().get("text").asText();
    }
  }

  static Plan plan(Flow flow) {
    try (Writ writ = Writ.builder().build()) {
      return writ.plan(flow);
    }
  }

  static void assertRefused(Callable<?> reading, ErrorCode code, String... words) {
    assertThatThrownBy(reading::call)
        .isInstanceOfSatisfying(
            WritException.class,
            e -> {
              assertThat(e.code()).as(e.getMessage()).isEqualTo(code);
              assertThat(e.getMessage()).contains(words);
            });
  }

  static String entry(String name, String location, byte[] archive) {
    return "%s: {archive: '%s', digest: '%s'}".formatted(name, location, Contents.sha256(archive));
  }

  static byte[] zip(String prefix, Map<String, String> files, ZipArchiveEntry... more)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(bytes)) {
      for (Map.Entry<String, String> file : files.entrySet()) {
        zip.putArchiveEntry(new ZipArchiveEntry(prefix + file.getKey()));
        zip.write(file.getValue().getBytes(StandardCharsets.UTF_8));
        zip.closeArchiveEntry();
      }
      for (ZipArchiveEntry entry : more) {
        zip.putArchiveEntry(entry);
        zip.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }

  static byte[] tarGz(String prefix, Map<String, String> files, TarArchiveEntry... more)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes))) {
      for (Map.Entry<String, String> file : files.entrySet()) {
        byte[] content = file.getValue().getBytes(StandardCharsets.UTF_8);
        TarArchiveEntry entry = new TarArchiveEntry(prefix + file.getKey(), true);
        entry.setSize(content.length);
        tar.putArchiveEntry(entry);
        tar.write(content);
        tar.closeArchiveEntry();
      }
      for (TarArchiveEntry entry : more) {
        tar.putArchiveEntry(entry);
        tar.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }
}
