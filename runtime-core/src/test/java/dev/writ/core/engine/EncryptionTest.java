package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Damage;
import dev.writ.admin.EncryptedStore;
import dev.writ.admin.Encryption;
import dev.writ.admin.Inventory;
import dev.writ.admin.Retention;
import dev.writ.admin.Sealer;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.policy.Secret;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncryptionTest extends CareFixture {
  private final StoreKey key = key(StoreKey.generate());
  private final StoreKey next = key(StoreKey.generate());

  private static StoreKey key(String text) {
    return StoreKey.of(Secret.env("WRIT_KEY"), reference -> Optional.of(text));
  }

  private EncryptedStore encrypted() {
    Encryption.enable(store, key);
    return Encryption.open(store, key);
  }

  private Writ openWith(StoreKey with) {
    return open(
        builder ->
            builder
                .store(Encryption.open(store, with))
                .register(KEEP, pay.askWhen(payment -> true)));
  }

  @Test
  void a_store_in_use_is_encrypted_and_rotated_with_its_chains_and_waits_intact() {
    Writ plain = open(KEEP, pay.askWhen(payment -> true));
    String digest = note(plain.tenant(ACME), "n1", "violet");
    String wait = onlyWait(run(plain, PAY));
    List<Entry> history = store.journal().read(ACME, RunId.of("n1"));
    closeAll();
    Inventory before = Encryption.inventory(store);
    assertThat(before.isComplete()).isFalse();

    assertThat(Encryption.enable(store, key).events()).isEqualTo(Map.of(1, before.events().get(0)));
    Inventory rotated = Encryption.rotate(store, key, next);

    assertThat(rotated.isComplete()).isTrue();
    assertThat(rotated.events()).isEqualTo(Map.of(2, before.events().get(0)));
    assertThat(rotated.artifacts()).isEqualTo(Map.of(2, 1L));
    assertThat(Encryption.rotate(store, key, next).generation()).isEqualTo(2);
    Store opened = Encryption.open(store, next);
    assertThat(opened.journal().read(ACME, RunId.of("n1"))).isEqualTo(history);
    assertThat(read(opened, ACME, digest)).asString().isEqualTo("violet");
    Run paid = openWith(next).approve(wait, "ana").await();
    assertSucceeded(paid);
    assertReplays(paid, pay.askWhen(payment -> true));
    assertThat(Admin.of(opened).check().damage()).isEmpty();
    assertRefused(ErrorCode.STORE_KEY, () -> Encryption.open(store, key));
  }

  @Test
  void an_address_confirms_no_guess_and_links_no_tenants() {
    Store opened = encrypted();
    String digest = opened.artifacts().put(ACME, bytes("violet"));
    opened.artifacts().put(ACME, bytes("violet"));
    opened.artifacts().put(Tenant.DEFAULT, bytes("violet"));
    assertThat(stored())
        .extracting(StoredArtifact::address)
        .hasSize(2)
        .doesNotHaveDuplicates()
        .noneMatch(address -> address.contains(digest.substring(7, 23)));
    assertThat(Admin.of(opened).artifacts())
        .extracting(StoredArtifact::address)
        .containsExactly(digest, digest);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 65_535, 65_536, 65_537, 131_072, 300_000})
  void an_artifact_of_any_size_comes_back_and_is_listed_with_that_size(int size) {
    Store opened = encrypted();
    byte[] content = new byte[size];
    new Random(size).nextBytes(content);
    String digest = opened.artifacts().put(ACME, new ByteArrayInputStream(content));
    assertThat(read(opened, ACME, digest)).isEqualTo(content);
    assertThat(Admin.of(opened).artifacts())
        .extracting(StoredArtifact::size)
        .containsExactly((long) size);
  }

  @Test
  void an_artifact_that_is_changed_cut_extended_or_swapped_is_refused() {
    Store opened = encrypted();
    opened.artifacts().put(ACME, bytes("other"));
    StoredArtifact other = stored().get(0);
    byte[] swapped = read(store, ACME, other.address());
    store.artifacts().delete(other);
    String digest = opened.artifacts().put(ACME, bytes("x".repeat(140_000)));
    String address = stored().get(0).address();
    byte[] whole = read(store, ACME, address);
    int chunk = 65_536 + 16;
    List<byte[]> forgeries = new ArrayList<>(List.of(swapped, whole.clone()));
    System.arraycopy(whole, 29, forgeries.get(1), 29 + chunk, chunk);
    for (int length :
        new int[] {0, 29, 29 + chunk, 29 + 2 * chunk, whole.length - 1, whole.length + 1}) {
      forgeries.add(Arrays.copyOf(whole, length));
    }
    for (int at : new int[] {0, 4, 10, 100, whole.length - 1}) {
      byte[] flipped = whole.clone();
      flipped[at] ^= 1;
      forgeries.add(flipped);
    }
    for (byte[] forgery : forgeries) {
      store.artifacts().put(ACME, new ByteArrayInputStream(forgery), () -> address);
      assertRefused(ErrorCode.STORE_CORRUPT, () -> read(opened, ACME, digest)).contains(digest);
    }
  }

  @Test
  void an_event_opens_only_in_its_own_place() {
    Store opened = encrypted();
    Writ writ = openWith(key);
    note(writ, "a", "violet");
    note(writ, "b", "violet");
    note(writ.tenant(ACME), "a", "violet");
    Entry real = store.journal().read(Tenant.DEFAULT, RunId.of("a")).get(1);
    List<Entry> forgeries =
        List.of(
            withBody(real, store.journal().read(Tenant.DEFAULT, RunId.of("b")).get(1).body()),
            withBody(real, store.journal().read(ACME, RunId.of("a")).get(1).body()),
            withBody(real, store.journal().read(Tenant.DEFAULT, RunId.of("a")).get(2).body()),
            withBody(real, real.body().substring(0, real.body().length() - 4)),
            withBody(real, "enc1:1:not base64"),
            withBody(real, "enc1:1:"),
            Entry.of(2, real.time().plusMillis(1), real.type(), real.step(), real.body()),
            Entry.of(2, real.time(), "run.failed", real.step(), real.body()));
    for (Entry forgery : forgeries) {
      tamper(Tenant.DEFAULT, "a", 1, unused -> forgery);
      assertRefused(
              ErrorCode.STORE_CORRUPT, () -> opened.journal().read(Tenant.DEFAULT, RunId.of("a")))
          .contains("Event 2 of run a");
    }
    assertThat(Admin.of(opened).check().damage())
        .extracting(Damage::subject)
        .containsExactly("run a");
  }

  @Test
  void plaintext_that_is_slipped_in_is_never_read() {
    note(open(KEEP), "a", "violet");
    List<Entry> clear = store.journal().read(Tenant.DEFAULT, RunId.of("a"));
    Store opened = encrypted();
    Keyring real = store.journal().keyring().orElseThrow();
    Keyring lax = new Keyring("", real.keys());
    store.journal().setKeyring(Optional.of(real), lax);
    store.journal().rewrite(Tenant.DEFAULT, RunId.of("a"), clear);
    Keyring unfinished = new Keyring(real.mark(), real.keys().replaceFirst("^1:", "0:"));
    store.journal().setKeyring(Optional.of(lax), unfinished);
    assertRefused(ErrorCode.STORE_KEY, () -> Encryption.open(store, key));
    store.journal().setKeyring(Optional.of(unfinished), real);
    String digest = store.artifacts().put(ACME, bytes("indigo"));

    assertRefused(
        ErrorCode.STORE_CORRUPT, () -> opened.journal().read(Tenant.DEFAULT, RunId.of("a")));
    assertRefused(ErrorCode.NOT_FOUND, () -> read(opened, ACME, digest));
    assertThat(Encryption.inventory(store).isComplete()).isFalse();
    assertThat(Admin.of(opened).check().damage())
        .extracting(Damage::subject)
        .containsExactly("run a", "artifact " + digest);
  }

  @Test
  void a_runtime_with_no_key_or_a_stale_one_dispatches_and_stores_nothing() {
    Writ keyless = open(pay);
    Store opened = encrypted();
    Writ stale = open(builder -> builder.store(opened).register(pay, KEEP));
    note(stale, "a", "violet");
    assertRefused(ErrorCode.STORE_KEY, () -> run(keyless, PAY));
    assertRefused(ErrorCode.STORE_KEY, () -> keyless.run(RunId.of("a")));
    assertRefused(ErrorCode.STORE_KEY, admin::check);
    assertRefused(ErrorCode.STORE_KEY, () -> admin.collect(Duration.ZERO));
    assertRefused(ErrorCode.STORE_KEY, () -> Encryption.withoutKey(store));

    Encryption.rotate(store, key, next);

    assertRefused(ErrorCode.STORE_KEY, () -> run(stale, PAY));
    assertRefused(ErrorCode.STORE_KEY, () -> opened.journal().read(Tenant.DEFAULT, RunId.of("a")));
    assertRefused(ErrorCode.STORE_KEY, () -> opened.artifacts().put(ACME, bytes("indigo")));
    assertRefused(ErrorCode.STORE_KEY, () -> Admin.of(opened).collect(Duration.ZERO));
    assertThat(ids(store.journal().find(RunQuery.all()))).containsExactly("a");
    assertThat(stored()).hasSize(1);
  }

  @Test
  void a_key_that_is_missing_malformed_or_wrong_is_refused_without_being_shown()
      throws IOException {
    assertRefused(ErrorCode.STORE_KEY, () -> Encryption.open(store, key)).contains("not encrypted");
    assertRefused(
            ErrorCode.STORE_KEY,
            () -> Encryption.enable(store, StoreKey.of(Secret.env("WRIT_NO_SUCH_KEY"))))
        .contains("env:WRIT_NO_SUCH_KEY is missing");
    assertRefused(ErrorCode.STORE_KEY, () -> Encryption.enable(store, key("hunter2")))
        .contains("32 bytes")
        .doesNotContain("hunter2");
    assertThat(Encryption.isOn(store)).isFalse();
    StoreKey inFile =
        StoreKey.of(
            Secret.file(
                Files.writeString(folder.resolve("key"), StoreKey.generate() + "\n").toString()));
    assertThat(Encryption.enable(store, inFile).isComplete()).isTrue();
    assertRefused(ErrorCode.STORE_KEY, () -> Encryption.enable(store, key));
    assertRefused(ErrorCode.STORE_KEY, () -> Encryption.rotate(store, key, next));
    assertRefused(ErrorCode.INVALID_USE, () -> Encryption.rotate(store, inFile, inFile));
  }

  @Test
  void a_damaged_artifact_holds_up_only_itself_and_can_be_mended() {
    Store opened = encrypted();
    opened.artifacts().put(ACME, bytes("violet"));
    String address = stored().get(0).address();
    store.artifacts().put(ACME, bytes("rot"), () -> address);
    note(openWith(key), "a", "indigo");
    assertRefused(ErrorCode.STORE_CORRUPT, () -> Encryption.rotate(store, key, next))
        .contains(address);
    assertThat(Encryption.inventory(store).events()).containsOnlyKeys(2);
    Encryption.open(store, next).artifacts().put(ACME, bytes("violet"));
    assertThat(Encryption.rotate(store, key, next).artifacts()).isEqualTo(Map.of(2, 2L));
  }

  @Test
  void a_value_beside_the_store_outlives_a_rotation_and_opens_nowhere_else() {
    byte[] sealed = encrypted().sealer().seal("here", new byte[] {7});
    Encryption.rotate(store, key, next);
    Sealer sealer = Encryption.open(store, next).sealer();
    assertThat(sealer.open("here", sealed)).containsExactly(7);
    assertRefused(ErrorCode.STORE_CORRUPT, () -> sealer.open("there", sealed));
    assertRefused(ErrorCode.STORE_CORRUPT, () -> sealer.open("here", new byte[3]));
  }

  @Test
  void an_encrypted_store_is_purged_with_its_key_and_copied_without_it() {
    Store opened = encrypted();
    note(openWith(key), "a", "violet");
    String digest = note(openWith(key), "b", "indigo");
    assertThat(Admin.of(opened).purge(Retention.runs(RunId.of("a"))).collected().bytes())
        .isEqualTo(6);
    Store copy = Store.inMemory();
    assertThat(admin.copyTo(copy).runs()).isEqualTo(2);
    Encryption.rotate(copy, key, next);
    Writ restored = open(builder -> builder.store(Encryption.open(copy, next)));
    assertThat(restored.artifact(digest)).hasContent("indigo");
    assertThat(ids(restored.list(RunQuery.all()))).containsExactly("b");
    assertRefused(ErrorCode.PURGED, () -> restored.run(RunId.of("a")));
  }
}
