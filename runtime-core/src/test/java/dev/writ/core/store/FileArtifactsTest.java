package dev.writ.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.StoredArtifact;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What files add to the artifact store's contract, which the testkit runs. */
class FileArtifactsTest {
  private static final Tenant TENANT = Tenant.DEFAULT;
  private static final String ABC =
      "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

  @TempDir Path root;
  private Path folder;
  private ArtifactStore store;

  @BeforeEach
  void open() {
    folder = root.resolve("artifacts");
    store = ArtifactStore.inFolder(folder);
  }

  @Test
  void an_artifact_is_a_plain_file_at_a_path_that_never_changes() throws IOException {
    assertThatThrownBy(this::read).hasFieldOrPropertyWithValue("code", ErrorCode.NOT_FOUND);
    assertThat(folder).doesNotExist();

    store.put(TENANT, text("abc"));

    Path file = folder.resolve("t-7q8z3wdrtro/ba/" + ABC.substring(7));
    assertThat(files()).containsExactly(file);
    assertThat(file).hasContent("abc");
  }

  @Test
  void nothing_is_published_until_the_source_has_ended() throws IOException {
    List<Path> midway = new ArrayList<>();

    store.put(TENANT, abcThen(() -> midway.addAll(files())));

    assertThat(midway)
        .singleElement()
        .extracting(Path::getParent)
        .isEqualTo(folder.resolve("incoming"));
    assertThat(read()).isEqualTo("abc");
    assertThat(folder.resolve("incoming")).isEmptyDirectory();
  }

  @Test
  void a_reader_sees_the_whole_artifact_while_it_is_stored_again() throws IOException {
    store.put(TENANT, text("abc"));
    List<String> midway = new ArrayList<>();

    store.put(TENANT, abcThen(() -> midway.add(read())));

    assertThat(midway).containsExactly("abc");
    assertThat(files()).hasSize(1);
  }

  @Test
  void a_failing_source_leaves_no_file() throws IOException {
    InputStream lost =
        abcThen(
            () -> {
              throw new IOException("connection reset");
            });
    InputStream faulty =
        abcThen(
            () -> {
              throw new IllegalStateException();
            });

    assertThatThrownBy(() -> store.put(TENANT, lost))
        .hasFieldOrPropertyWithValue("code", ErrorCode.STORE_FAILED)
        .hasMessageContaining("connection reset");
    assertThatThrownBy(() -> store.put(TENANT, faulty)).isInstanceOf(IllegalStateException.class);
    assertThat(files()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"abd", "ab", "abcd", ""})
  void damage_is_reported_on_read_and_mended_by_storing_again(String damaged) throws IOException {
    store.put(TENANT, text("abc"));
    Path file = Files.writeString(files().get(0), damaged);

    assertThatThrownBy(this::read)
        .hasFieldOrPropertyWithValue("code", ErrorCode.STORE_CORRUPT)
        .hasMessageContaining(file.toString());
    try (InputStream in = store.open(TENANT, ABC)) {
      in.skipNBytes(damaged.length());
      assertThatThrownBy(in::read).hasFieldOrPropertyWithValue("code", ErrorCode.STORE_CORRUPT);
    }

    store.put(TENANT, text("abc"));
    assertThat(read()).isEqualTo("abc");
  }

  @Test
  void an_interrupt_fails_nothing_and_is_kept() throws IOException {
    Thread.currentThread().interrupt();
    try {
      store.put(TENANT, text("abc"));
      assertThat(read()).isEqualTo("abc");
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void a_file_in_place_of_the_folder_is_reported_and_kept() throws IOException {
    Files.writeString(folder, "mine");

    assertThatThrownBy(() -> store.put(TENANT, text("abc")))
        .hasFieldOrPropertyWithValue("code", ErrorCode.STORE_FAILED)
        .hasMessageContaining(folder.toString());
    assertThat(folder).hasContent("mine");
  }

  private interface Action {
    void run() throws IOException;
  }

  /** A source that acts once its bytes have been taken, just before it ends. */
  private static InputStream abcThen(Action action) {
    return new SequenceInputStream(
        text("abc"),
        new InputStream() {
          @Override
          public int read() throws IOException {
            action.run();
            return -1;
          }
        });
  }

  private static InputStream text(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private String read() throws IOException {
    try (InputStream in = store.open(TENANT, ABC)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }

  @Test
  void an_artifact_that_a_killed_delete_left_aside_is_still_read_and_listed(@TempDir Path home)
      throws IOException {
    ArtifactStore files = ArtifactStore.inFolder(home);
    String digest = files.put(Tenant.DEFAULT, new ByteArrayInputStream(new byte[] {7}));
    try (Stream<Path> all = Files.walk(home)) {
      Path file = all.filter(Files::isRegularFile).findAny().orElseThrow();
      Files.move(file, Path.of(file + ".aside"));
    }
    assertThat(files.open(Tenant.DEFAULT, digest)).hasBinaryContent(new byte[] {7});
    List<StoredArtifact> listed = new ArrayList<>();
    files.forEach(listed::add);
    assertThat(listed).extracting(StoredArtifact::address).containsExactly(digest);
    assertThat(files.delete(listed.get(0))).isTrue();
    assertThatThrownBy(() -> files.open(Tenant.DEFAULT, digest))
        .hasMessageContaining("no artifact");
  }
}
