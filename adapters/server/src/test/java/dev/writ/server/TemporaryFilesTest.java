package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TemporaryFilesTest {
  /** The host, in a process with a temporary folder of its own. */
  public static void main(String[] unused) {
    try (Shop shop = new Shop()) {
      shop.refund("r1", "A-17", 20);
      assertThat(shop.viewer.get("/runs/r1/envelope").response().body()).contains("A-17");
      shop.viewer.post("/runs/r1/replay", "").ok();
      shop.viewer.post("/runs/r1/compare", "{'other': 'r1'}").ok();
      shop.operator
          .post("/transcripts", "{'transcripts': [[{'role': 'user', 'content': 'Hello'}]]}")
          .ok();
    }
    System.exit(0);
  }

  @Test
  void no_request_puts_a_run_in_a_temporary_file(@TempDir Path folder)
      throws IOException, InterruptedException {
    // A file that is gone again would still have changed the folder's time.
    Files.setLastModifiedTime(folder, FileTime.fromMillis(0));

    Process host =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                TemporaryFilesTest.class.getName())
            .redirectErrorStream(true)
            .start();
    String printed = new String(host.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(host.waitFor()).as(printed).isZero();
    assertThat(Files.getLastModifiedTime(folder)).isEqualTo(FileTime.fromMillis(0));
  }
}
