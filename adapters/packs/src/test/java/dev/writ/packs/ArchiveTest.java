package dev.writ.packs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiveTest extends Project {
  private Flow read(byte[] archive) throws IOException {
    Files.write(folder.resolve("greet.bin"), archive);
    return read(entry("greet", "greet.bin", archive));
  }

  private void assertNotUnpacked(byte[] archive, ErrorCode code, String... words) {
    assertRefused(() -> read(archive), code, words);
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("flow.yaml", "greet.bin");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "./", "greet-1.2.0/"})
  void a_pack_is_found_at_the_top_or_in_the_only_folder(String prefix) throws IOException {
    assertThat(said(read(zip(prefix, GREET)))).isEqualTo("Hello");
    assertThat(said(read(tarGz(prefix, GREET)))).isEqualTo("Hello");
  }

  @Test
  void a_folder_picks_one_pack_and_ignores_the_rest() throws IOException {
    byte[] archive =
        tarGz("all/greet/", GREET, new TarArchiveEntry("all/link", TarConstants.LF_SYMLINK));
    Files.write(folder.resolve("all.tgz"), archive);

    assertThat(said(read(entry("greet", "all.tgz", archive).replace("}", ", folder: all/greet}"))))
        .isEqualTo("Hello");
  }

  @Test
  void other_bytes_than_the_digest_names_are_refused() throws IOException {
    Files.write(folder.resolve("greet.zip"), zip("", greetWith("README.md", "Swapped")));

    assertRefused(
        () -> read(entry("greet", "greet.zip", zip("", GREET))),
        Packs.INVALID,
        "Its archive has the digest");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ../outside          | leads out of its archive
      flows/../../outside | leads out of its archive
      ..\\outside         | leads out of its archive
      ABSOLUTE            | leads out of its archive
      C:outside           | not portable
      flows//twice        | not portable
      nul.txt             | not portable
      PACK.yaml           | clashes
      Flows/other.yaml    | clashes
      pack.yaml/inside    | clashes
      ./pack.yaml         | clashes
      """)
  void a_bad_path_refuses_the_whole_archive(String path, String words) throws IOException {
    Map<String, String> files =
        greetWith(path.replace("ABSOLUTE", folder.resolve("outside").toString()), "x");

    assertNotUnpacked(zip("", files), Packs.INVALID, words);
    assertNotUnpacked(tarGz("", files), Packs.INVALID, words);
  }

  @ParameterizedTest
  @ValueSource(
      bytes = {
        TarConstants.LF_SYMLINK,
        TarConstants.LF_LINK,
        TarConstants.LF_FIFO,
        TarConstants.LF_CHR
      })
  void a_link_or_special_file_in_a_tar_is_refused(byte type) throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry("notes", type);
    entry.setLinkName("../../flow.yaml");

    assertNotUnpacked(
        tarGz("", GREET, entry), Packs.INVALID, "\"notes\" is a link or a special file");
  }

  @Test
  void a_link_in_a_zip_is_refused() throws IOException {
    ZipArchiveEntry link = new ZipArchiveEntry("notes");
    link.setUnixMode(UnixStat.LINK_FLAG | UnixStat.DEFAULT_LINK_PERM);

    assertNotUnpacked(zip("", GREET, link), Packs.INVALID, "\"notes\" is a link");
  }

  @Test
  void what_a_small_archive_unpacks_to_is_bounded() throws IOException {
    Map<String, String> many = new TreeMap<>(GREET);
    IntStream.range(0, Contents.MAX_FILES).forEach(i -> many.put("f" + i, ""));

    assertNotUnpacked(zip("", many), ErrorCode.LIMIT_EXCEEDED, "more than 1000 files");
    assertNotUnpacked(
        zip("", greetWith("big", "0".repeat(Contents.MAX_BYTES))),
        ErrorCode.LIMIT_EXCEEDED,
        "16 MiB");
    assertNotUnpacked(
        tarGz("", greetWith(".big", "0".repeat(Archive.MAX_BYTES))),
        ErrorCode.LIMIT_EXCEEDED,
        "64 MiB");
  }

  @Test
  void an_archive_that_is_cut_short_or_none_at_all_is_refused() throws IOException {
    assertNotUnpacked(Arrays.copyOf(zip("", GREET), 100), Packs.INVALID, "not a whole zip");
    assertNotUnpacked(Arrays.copyOf(tarGz("", GREET), 100), Packs.INVALID, "not a whole zip");
    assertNotUnpacked(
        "<html>Sign in</html>".getBytes(StandardCharsets.UTF_8), Packs.INVALID, "not a whole zip");
  }

  @Test
  void a_fetched_pack_can_use_a_folder_of_its_own_and_nothing_else_on_this_machine()
      throws IOException {
    Map<String, String> vendoring = greetNeeding("base: {path: vendor/base}");
    vendoring.put("vendor/base/pack.yaml", pack("base", ""));
    write("base/pack.yaml", pack("base", ""));
    assertThat(said(read(zip("", vendoring)))).isEqualTo("Hello");

    vendoring.put("vendor/base/pack.yaml", pack("base", "packs: {deep: {path: ../../../../base}}"));
    assertRefused(
        () -> read(zip("", vendoring)), ErrorCode.DENIED, "greet -> base", "among its own files");
    assertRefused(
        () -> read(zip("", greetNeeding("base: {path: '" + folder.resolve("base") + "'}"))),
        ErrorCode.DENIED,
        "among its own files");
  }

  @Test
  void readers_can_share_a_cache_that_none_has_filled() throws Exception {
    byte[] archive = zip("", GREET);
    Files.write(folder.resolve("greet.zip"), archive);
    Path manifest = manifest(entry("greet", "greet.zip", archive));
    CyclicBarrier start = new CyclicBarrier(8);
    Callable<String> reader =
        () -> {
          start.await();
          return plan(packs().build().read(manifest)).digest();
        };

    ExecutorService threads = Executors.newFixedThreadPool(8);
    try {
      for (Future<String> digest : threads.invokeAll(Collections.nCopies(8, reader))) {
        assertThat(digest.get()).isEqualTo(plan(packs().locked().build().read(manifest)).digest());
      }
    } finally {
      threads.shutdown();
    }
    assertThat(folder.resolve("cache").toFile().list()).hasSize(1);
  }
}
