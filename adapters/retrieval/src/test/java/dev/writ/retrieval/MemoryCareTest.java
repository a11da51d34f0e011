package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.admin.Encryption;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.MemoryStore;
import dev.writ.knowledge.Namespace;
import dev.writ.policy.Secret;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryCareTest {
  private static final String PLANTED = "giraffe7731";
  private static final Namespace NOTES = new Namespace(Tenant.of("acme"), "notes");
  private static final Namespace OTHERS = new Namespace(Tenant.of("ACME"), "notes");

  private final Store store = Store.inMemory();
  private final StoreKey key = newKey();
  private final List<LuceneMemory> opened = new ArrayList<>();

  @TempDir Path folder;

  private static StoreKey newKey() {
    String text = StoreKey.generate();
    return StoreKey.of(Secret.env("WRIT_KEY"), reference -> Optional.of(text));
  }

  @AfterEach
  void release() {
    opened.forEach(LuceneMemory::release);
  }

  private LuceneMemory clear(String name) {
    release();
    opened.add(LuceneMemory.in(folder.resolve(name)));
    return opened.get(opened.size() - 1);
  }

  private LuceneMemory encrypted(String name, StoreKey with) {
    Encryption.enable(store, with);
    opened.add(clear(name).encryptedBy(Encryption.open(store, with)));
    return opened.get(opened.size() - 1);
  }

  private static void put(MemoryStore memory, Namespace namespace, String name) {
    memory.put(namespace, "put " + name, List.of(MemoryEntry.of(name, "A " + PLANTED)));
  }

  private static List<String> found(MemoryStore memory, Namespace namespace) {
    return memory.search(namespace, MemoryQuery.top(5).text(PLANTED)).matches().stream()
        .map(match -> match.entry().key())
        .sorted()
        .toList();
  }

  private List<Path> holding(String text) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
          found.add(file);
        }
      }
    }
    return found;
  }

  private Path log(Namespace namespace) {
    return folder
        .resolve("m")
        .resolve(Disk.nameOf(namespace.tenant().name()))
        .resolve(Disk.nameOf(namespace.name()))
        .resolve(Entries.FILE);
  }

  private static void assertFails(ErrorCode code, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(WritException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void a_memory_in_use_is_encrypted_with_no_plaintext_left_and_still_knows_its_writes()
      throws IOException {
    LuceneMemory before = clear("m");
    put(before, NOTES, "a");
    put(before, NOTES, "gone");
    before.delete(NOTES, "delete", List.of("gone"));
    LuceneMemory memory = encrypted("m", key);
    assertThat(holding(PLANTED)).hasSizeGreaterThan(1);
    assertFails(ErrorCode.STORE_KEY, () -> found(memory, NOTES));

    memory.reseal();
    put(memory, NOTES, "b");
    put(memory, NOTES, "gone");

    assertThat(found(memory, NOTES)).containsExactly("a", "b");
    LuceneMemory keyless = clear("m");
    assertFails(ErrorCode.STORE_KEY, () -> found(keyless, NOTES));
    assertFails(ErrorCode.STORE_KEY, () -> put(keyless, OTHERS, "c"));
    assertFails(ErrorCode.INVALID_USE, keyless::reseal);
    assertThat(holding(PLANTED)).isEmpty();
  }

  @Test
  void after_a_rotation_and_a_reseal_the_old_keys_open_nothing() {
    LuceneMemory stale = encrypted("m", key);
    put(stale, NOTES, "a");
    StoreKey next = newKey();
    Encryption.rotate(store, key, next);
    LuceneMemory memory = encrypted("m", next);
    assertThat(found(memory, NOTES)).containsExactly("a");
    memory.reseal();
    assertThat(found(memory, NOTES)).containsExactly("a");
    release();
    assertFails(ErrorCode.STORE_CORRUPT, () -> found(stale, NOTES));
  }

  @Test
  void a_log_that_is_moved_to_another_tenant_does_not_open() throws IOException {
    LuceneMemory memory = encrypted("m", key);
    put(memory, NOTES, "a");
    put(memory, OTHERS, "b");
    assertThat(memory.check()).isEmpty();
    Files.copy(log(NOTES), log(OTHERS), StandardCopyOption.REPLACE_EXISTING);
    assertFails(ErrorCode.STORE_CORRUPT, () -> found(memory, OTHERS));
    assertThat(memory.check()).extracting(Failure::code).containsExactly(ErrorCode.STORE_CORRUPT);
    assertThat(found(memory, NOTES)).containsExactly("a");
  }

  @Test
  void a_copy_needs_no_key_and_erasing_takes_one_tenant() {
    LuceneMemory memory = encrypted("m", key);
    put(memory, NOTES, "a");
    put(memory, OTHERS, "b");
    clear("m").copyTo(folder.resolve("copy"));
    assertFails(ErrorCode.INVALID_USE, () -> clear("m").copyTo(folder.resolve("copy")));
    LuceneMemory copy = encrypted("copy", key);
    assertThat(found(copy, NOTES)).containsExactly("a");

    copy.erase(NOTES.tenant());

    assertThat(found(copy, NOTES)).isEmpty();
    assertThat(copy.get(NOTES, "b")).isEmpty();
    assertThat(found(copy, OTHERS)).containsExactly("b");
  }
}
