package dev.writ.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AtomicFileTest {
  @TempDir Path folder;

  @Test
  void a_file_is_written_with_its_missing_folders_even_by_an_interrupted_thread()
      throws IOException {
    Path file = folder.resolve("a/b/file");

    Thread.currentThread().interrupt();
    try {
      AtomicFile.replace(file, out -> out.write('x'));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }

    assertThat(file).hasContent("x");
  }

  @Test
  void a_write_that_fails_leaves_the_old_content_and_no_draft() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "old");
    Exception failure = new Exception();

    assertThatThrownBy(
            () ->
                AtomicFile.replace(
                    file,
                    out -> {
                      out.write('x');
                      throw failure;
                    }))
        .isSameAs(failure);

    assertThat(file).hasContent("old");
    assertThat(children()).containsExactly(file);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rw-------", "r--r-----", "rwxrwxrwx"})
  @DisabledOnOs(OS.WINDOWS)
  void a_file_keeps_its_permissions_and_its_draft_is_private(String mode) throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));

    AtomicFile.replace(
        file,
        out -> {
          assertThat(modeOf(children().get(0))).isEqualTo("rw-------");
          out.write('x');
        });

    assertThat(file).hasContent("x");
    assertThat(modeOf(file)).isEqualTo(mode);
  }

  @Test
  void a_folder_is_not_replaced() throws IOException {
    Path inner = Files.createDirectory(folder.resolve("inner"));

    assertThatThrownBy(() -> AtomicFile.replace(inner, out -> out.write('x')))
        .isInstanceOf(IOException.class);

    assertThat(inner).isEmptyDirectory();
  }

  /** A draft's name starts with a dot, so it comes first. */
  private List<Path> children() throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      return all.sorted().toList();
    }
  }

  private static String modeOf(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }
}
