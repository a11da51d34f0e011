package dev.writ.knowledge;

import java.util.List;
import java.util.Optional;

/**
 * The SPI of long-term memory. Thread-safe.
 *
 * <p>A write is all or nothing, and durable on return. <b>If it throws, it may still have
 * happened</b>, so it is sent again with the same id. A store must then change nothing, even if the
 * key has been written or deleted since. An entry whose retention has run out must never be
 * returned.
 */
public interface MemoryStore {
  /** Adds the entries, each in place of any that has its key. */
  void put(Namespace namespace, String writeId, List<MemoryEntry> entries);

  /** Removes the entries of those keys that have one. */
  void delete(Namespace namespace, String writeId, List<String> keys);

  /** The entry, with the time when it was written. */
  Optional<MemoryEntry> get(Namespace namespace, String key);

  /** Searches every entry of the namespace, however old. */
  MemoryMatches search(Namespace namespace, MemoryQuery query);

  /** Releases files and threads when a runtime closes. A later call may acquire them again. */
  default void release() {}
}
