package dev.writ.testkit.contract;

import static dev.writ.testkit.contract.Checks.assertFails;
import static dev.writ.testkit.contract.Checks.race;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.error.ErrorCode;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.StoredArtifact;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Holds an {@link ArtifactStore} to its promises. Extend it and supply the store. */
public abstract class ArtifactStoreContract {
  private static final Tenant ACME = Tenant.of("acme");

  /** The SHA-256 of "abc", from FIPS 180. */
  private static final String ABC =
      "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

  private static final String SEALED = "sealed:" + "0123456789abcdef".repeat(5);

  /** For subclasses. */
  protected ArtifactStoreContract() {}

  /**
   * Opens the store under test. The first call in a test must give an empty store. A later one must
   * give the same content again, and the earlier store is not used after it.
   */
  protected abstract ArtifactStore open();

  @Test
  void bytes_are_named_by_their_sha_256_and_survive_reopening() {
    assertThat(open().put(ACME, text("abc"))).isEqualTo(ABC);

    assertThat(read(open(), ACME, ABC)).asString(UTF_8).isEqualTo("abc");
  }

  @Test
  void no_bytes_are_an_artifact_too() {
    ArtifactStore store = open();

    String digest = store.put(ACME, text(""));

    assertThat(digest)
        .isEqualTo("sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    assertThat(read(store, ACME, digest)).isEmpty();
  }

  @Test
  void large_binary_content_is_kept_exactly() {
    ArtifactStore store = open();
    byte[] bytes = noise(20 << 20);

    String digest = store.put(ACME, new ByteArrayInputStream(bytes));

    assertThat(Arrays.mismatch(read(store, ACME, digest), bytes)).isEqualTo(-1);
  }

  @Test
  void put_takes_the_rest_of_the_stream_and_leaves_it_open() {
    AtomicBoolean closed = new AtomicBoolean();
    ByteArrayInputStream source =
        new ByteArrayInputStream("-abc".getBytes(UTF_8)) {
          @Override
          public void close() {
            closed.set(true);
          }
        };
    assertThat(source.read()).isEqualTo('-');

    assertThat(open().put(ACME, source)).isEqualTo(ABC);
    assertThat(closed).isFalse();
  }

  @Test
  void an_artifact_can_be_skipped_through_and_read_by_the_byte() throws IOException {
    ArtifactStore store = open();
    String digest = store.put(ACME, new ByteArrayInputStream(new byte[] {1, 2, -1}));

    try (InputStream in = store.open(ACME, digest)) {
      in.skipNBytes(2);
      assertThat(List.of(in.read(), in.read(), in.read())).containsExactly(255, -1, -1);
    }
  }

  @Test
  void a_tenant_cannot_open_the_artifact_of_another() {
    ArtifactStore store = open();
    Tenant other = Tenant.of("ACME");
    store.put(ACME, text("abc"));

    assertFails(ErrorCode.NOT_FOUND, () -> read(store, other, ABC));
    assertThat(store.put(other, text("abc"))).isEqualTo(ABC);
    assertThat(read(store, other, ABC)).isEqualTo(read(store, ACME, ABC));
  }

  @Test
  void an_unknown_or_malformed_digest_is_not_found() {
    ArtifactStore store = open();
    store.put(ACME, text("abc"));

    for (String digest :
        List.of(
            "sha256:" + "0".repeat(64),
            "",
            "sha256:..",
            ABC.substring("sha256:".length()),
            ABC.toUpperCase(Locale.ROOT),
            ABC + "\n")) {
      assertFails(ErrorCode.NOT_FOUND, () -> read(store, ACME, digest));
    }
  }

  @Test
  void a_source_that_fails_stores_nothing() {
    ArtifactStore store = open();
    InputStream broken =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw new IOException("The source went away");
          }

          @Override
          public int read(byte[] buffer, int offset, int length) throws IOException {
            return read();
          }
        };

    assertFails(
        ErrorCode.STORE_FAILED,
        () -> store.put(ACME, new SequenceInputStream(text("abc"), broken)));
    assertFails(ErrorCode.NOT_FOUND, () -> read(store, ACME, ABC));
  }

  @Test
  void racing_writers_of_the_same_bytes_all_succeed_and_readers_see_them_whole() throws Exception {
    ArtifactStore store = open();
    byte[] bytes = noise(1 << 20);

    List<Integer> mismatches =
        race(
            8,
            n -> {
              String digest = store.put(ACME, new ByteArrayInputStream(bytes));
              return Arrays.mismatch(read(store, ACME, digest), bytes);
            });

    assertThat(mismatches).containsOnly(-1);
  }

  @Test
  void sealed_bytes_are_kept_under_the_address_that_is_given_at_their_end() {
    ByteArrayInputStream source = new ByteArrayInputStream("abc".getBytes(UTF_8));
    open().put(ACME, source, () -> source.available() == 0 ? SEALED : "asked too early");
    ArtifactStore store = open();
    assertThat(read(store, ACME, SEALED)).asString(UTF_8).isEqualTo("abc");
    assertFails(ErrorCode.NOT_FOUND, () -> read(store, ACME, ABC));
    assertFails(ErrorCode.NOT_FOUND, () -> read(store, Tenant.of("ACME"), SEALED));
    store.put(ACME, text("other"), () -> SEALED);
    assertThat(read(store, ACME, SEALED)).asString(UTF_8).isEqualTo("other");
  }

  @Test
  void every_artifact_is_listed_with_its_tenant_size_and_time() {
    ArtifactStore store = open();
    assertThat(list(store)).isEmpty();
    Tenant longest = Tenant.of("Z".repeat(128));
    store.put(ACME, text("abc"));
    store.put(ACME, text("abc"));
    store.put(longest, text("abcd"), () -> SEALED);
    List<StoredArtifact> listed = list(open());
    assertThat(listed)
        .extracting(StoredArtifact::tenant, StoredArtifact::address, StoredArtifact::size)
        .containsExactlyInAnyOrder(tuple(ACME, ABC, 3L), tuple(longest, SEALED, 4L));
    assertThat(listed)
        .allMatch(found -> Duration.between(found.stored(), Instant.now()).abs().toMinutes() < 10);
  }

  @Test
  void deleting_takes_one_tenants_copy_and_may_be_done_while_listing() {
    ArtifactStore store = open();
    Tenant other = Tenant.of("ACME");
    store.put(ACME, text("abc"));
    store.put(other, text("abc"));
    store.forEach(
        found -> {
          if (found.tenant().equals(ACME)) {
            assertThat(List.of(store.delete(found), store.delete(found)))
                .containsExactly(true, false);
          }
        });
    assertFails(ErrorCode.NOT_FOUND, () -> read(store, ACME, ABC));
    assertThat(list(store)).extracting(StoredArtifact::tenant).containsExactly(other);
  }

  @Test
  void an_artifact_that_was_put_again_since_its_listing_is_not_deleted() throws Exception {
    ArtifactStore store = open();
    store.put(ACME, text("abc"));
    StoredArtifact stale = list(store).get(0);
    store.put(ACME, text("abc"));
    assertThat(store.delete(stale)).isFalse();
    for (int round = 0; round < 30; round++) {
      StoredArtifact listed = list(store).get(0);
      race(2, n -> n == 0 ? store.put(ACME, text("abc")) : String.valueOf(store.delete(listed)));
      store.sweep(Instant.now().plusSeconds(60));
      assertThat(read(store, ACME, ABC)).asString(UTF_8).isEqualTo("abc");
    }
  }

  private static List<StoredArtifact> list(ArtifactStore store) {
    List<StoredArtifact> all = new ArrayList<>();
    store.forEach(all::add);
    return all;
  }

  private static InputStream text(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  private static byte[] read(ArtifactStore store, Tenant tenant, String digest) {
    try (InputStream in = store.open(tenant, digest)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
