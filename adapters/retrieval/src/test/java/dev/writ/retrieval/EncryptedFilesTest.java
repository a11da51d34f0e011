package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.policy.Secret;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.testkit.internal.RawBytes;
import dev.writ.tool.Component;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Searches the disk for what runs of an encrypted store leave beside it. */
class EncryptedFilesTest extends RunFixture {
  private static final float[] VECTOR = {0.123456f, 0.654321f, 0.246813f};
  private static final String VECTOR_BYTES =
      new String(Vectors.toBytes(VECTOR), StandardCharsets.ISO_8859_1);
  private static final Flow SEARCH = using("retrieval:docs", "{query: money}");
  private static final Flow PUT =
      using("memories:notes/put", "{entries: [{key: k, text: giraffe7731}]}");
  private static final Flow GET = using("memories:notes/get", "{key: k}");
  private static final Tenant OTHER = Tenant.of("other");

  private final List<String> sent = new CopyOnWriteArrayList<>();
  private final Ranking ranking =
      Ranking.vector(
          Embedder.of(
              "embed",
              "m",
              3,
              texts -> {
                sent.addAll(texts);
                return texts.stream().map(text -> VECTOR).toList();
              }));
  private final StoreKey key = newKey();

  private static StoreKey newKey() {
    String text = StoreKey.generate();
    return StoreKey.of(Secret.env("WRIT_KEY"), reference -> Optional.of(text));
  }

  private Store raw() {
    return DuckDbStore.open(folder.resolve("disk/runs"));
  }

  private Store encrypted(Store raw, StoreKey with) {
    Encryption.enable(raw, with);
    return Encryption.open(raw, with);
  }

  private Component notes() {
    return Memory.of("notes", LuceneMemory.in(folder.resolve("disk/memory")))
        .ranking(ranking)
        .build();
  }

  private Writ host(Store store) {
    return host(store, notes());
  }

  private Writ host(Store store, Component notes) {
    Component docs =
        Retrieval.of("docs", "docs")
            .ranking(ranking)
            .keepVectorsIn(folder.resolve("disk/vectors"))
            .build();
    return Writ.builder().store(store).register(docs, notes).build();
  }

  private List<Path> files(String under) throws IOException {
    try (Stream<Path> all = Files.walk(folder.resolve(under))) {
      // Opening the store's own files would give up its lock, so every runtime is closed first.
      return all.filter(Files::isRegularFile).toList();
    }
  }

  private List<Path> leaks() throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path file : files("disk")) {
      String all = file + RawBytes.of(file);
      if (Stream.of(VECTOR_BYTES, "giraffe7731", REFUNDS, Disk.nameOf(REFUNDS))
          .anyMatch(all::contains)) {
        found.add(file);
      }
    }
    return found;
  }

  @Test
  void nothing_lies_in_the_clear_beside_an_encrypted_store_by_default() throws IOException {
    try (Writ writ = host(encrypted(raw(), key))) {
      output(run(writ, SEARCH));
      output(run(writ, PUT));
    }
    sent.clear();
    try (Writ writ = host(encrypted(raw(), key))) {
      output(run(writ, SEARCH));
      assertThat(output(run(writ, GET)).toString()).contains("giraffe7731");
    }

    assertThat(sent).containsExactly("money");
    assertThat(files("disk/vectors")).hasSize(3);
    assertThat(leaks()).isEmpty();
  }

  @Test
  void what_any_tenant_left_in_the_clear_is_encrypted_and_still_used() throws IOException {
    try (Writ writ = host(raw())) {
      output(run(writ.tenant(OTHER), SEARCH));
      output(run(writ.tenant(OTHER), PUT));
      output(run(writ, SEARCH));
    }
    Path stranger = Files.writeString(folder.resolve("disk/vectors/README"), "Not Writ's.");
    assertThat(leaks())
        .anyMatch(file -> file.startsWith(folder.resolve("disk/vectors")))
        .anyMatch(file -> file.endsWith(Entries.FILE));
    sent.clear();

    try (Writ writ = host(encrypted(raw(), key))) {
      output(run(writ, SEARCH));
      output(run(writ, GET));
    }

    assertThat(leaks()).isEmpty();
    assertThat(stranger).exists();
    try (Writ writ = host(encrypted(raw(), key))) {
      output(run(writ.tenant(OTHER), SEARCH));
      assertThat(output(run(writ.tenant(OTHER), GET)).toString()).contains("giraffe7731");
    }
    assertThat(sent).containsExactly("money", "money");
  }

  @Test
  void a_rotation_moves_the_vectors_and_a_changed_one_is_embedded_again() throws IOException {
    try (Writ writ = host(encrypted(raw(), key))) {
      output(run(writ, SEARCH));
    }
    List<Path> before = files("disk/vectors");
    Store raw = raw();
    StoreKey next = newKey();
    Encryption.rotate(raw, key, next);
    sent.clear();

    try (Writ writ = host(encrypted(raw, next))) {
      output(run(writ, SEARCH));
    }

    List<Path> after = files("disk/vectors");
    assertThat(after).hasSameSizeAs(before).doesNotContainAnyElementsOf(before);
    assertThat(sent).containsExactly("money");
    Files.write(after.get(0), Files.readAllBytes(after.get(1)));
    try (Writ writ = host(encrypted(raw(), next))) {
      output(run(writ, SEARCH));
    }
    assertThat(sent).hasSize(3);
  }

  @Test
  void one_memory_refuses_the_keys_of_a_second_store() {
    Component notes = notes();
    try (Writ first = host(encrypted(Store.inMemory(), key), notes);
        Writ second = host(encrypted(Store.inMemory(), newKey()), notes)) {
      output(run(first, PUT));

      assertFailed(run(second, PUT), "store_key", "cannot be used now");
      assertThat(output(run(first, GET)).toString()).contains("giraffe7731");
    }
  }
}
