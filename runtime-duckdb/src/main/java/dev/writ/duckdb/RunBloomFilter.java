package dev.writ.duckdb;

import java.util.BitSet;

/**
 * A Bloom filter of the runs in DuckDB, at two to four bytes each. Every start asks for a run that
 * is not there, and a query would take as long to say so as several steps take. Thread-safe.
 */
final class RunBloomFilter {
  private static final int BITS_PER_RUN = 16;
  private static final int PROBES = 6;
  private static final long FEWEST = 4096;
  private static final long MOST = 100_000_000;

  private final BitSet bits;
  private final int size;
  private long room;

  /** An empty one with room for twice that many runs. */
  RunBloomFilter(long runs) {
    long capacity = Math.min(Math.max(2 * runs, FEWEST), MOST);
    size = (int) capacity * BITS_PER_RUN;
    bits = new BitSet(size);
    room = capacity == MOST ? Long.MAX_VALUE : capacity;
  }

  synchronized void add(String key) {
    long hash = hash(key);
    for (int probe = 0; probe < PROBES; probe++) {
      bits.set(bit(hash, probe));
    }
    room--;
  }

  /** False only for a run that was never added. */
  synchronized boolean mayHave(String key) {
    long hash = hash(key);
    for (int probe = 0; probe < PROBES; probe++) {
      if (!bits.get(bit(hash, probe))) {
        return false;
      }
    }
    return true;
  }

  /** Whether it has begun to say "maybe" too often. */
  synchronized boolean isCrowded() {
    return room < 0;
  }

  private int bit(long hash, int probe) {
    return Math.floorMod(hash + probe * (hash >>> 32), size);
  }

  private static long hash(String key) {
    long hash = 0;
    for (int i = 0; i < key.length(); i++) {
      hash = (hash ^ key.charAt(i)) * 0x9E37_79B9_7F4A_7C15L;
      hash ^= hash >>> 29;
    }
    return hash;
  }
}
