package dev.writ.knowledge;

import java.util.List;

/** What a search found. Immutable. */
public final class MemoryMatches {
  private final List<Match> matches;
  private final long unembedded;

  /**
   * One entry.
   *
   * @param entry with the time when it was written
   * @param score higher is better; comparable only within one search
   */
  public record Match(MemoryEntry entry, double score) {}

  private MemoryMatches(List<Match> matches, long unembedded) {
    this.matches = List.copyOf(matches);
    this.unembedded = unembedded;
  }

  /** These matches, the best first. */
  public static MemoryMatches of(List<Match> matches) {
    return new MemoryMatches(matches, 0);
  }

  /** The matches, the best first. */
  public List<Match> matches() {
    return matches;
  }

  /**
   * How many entries passed the filter, but have no vector that the query's could be compared with.
   */
  public long unembedded() {
    return unembedded;
  }

  /** A copy with that number. */
  public MemoryMatches unembedded(long entries) {
    return new MemoryMatches(matches, entries);
  }
}
