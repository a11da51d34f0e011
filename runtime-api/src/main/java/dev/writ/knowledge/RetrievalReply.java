package dev.writ.knowledge;

import static java.util.Objects.requireNonNull;

import dev.writ.verify.Evidence;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link Retriever} found and where, or the vectors that it needs first. Immutable. */
public final class RetrievalReply {
  /** The most texts that one reply may ask to have embedded. */
  public static final int MAX_NEEDED = 64;

  private final String datasetHash;
  private final String index;
  private final Embedding.@Nullable Space space;
  private final List<Evidence> evidence;
  private final List<String> needed;

  private RetrievalReply(
      String datasetHash,
      String index,
      Embedding.@Nullable Space space,
      List<Evidence> evidence,
      List<String> needed) {
    this.datasetHash = requireNonNull(datasetHash, "datasetHash");
    this.index = requireNonNull(index, "index");
    this.space = space;
    this.evidence = List.copyOf(evidence);
    this.needed = List.copyOf(needed);
  }

  /**
   * Passages from an index. <b>State what the index itself records</b>, not what the request says,
   * or a stale index cannot be told from the right one.
   *
   * @param datasetHash the hash of the dataset that the index was built from
   * @param index the index that was searched
   */
  public static RetrievalReply of(String datasetHash, String index, List<Evidence> evidence) {
    return new RetrievalReply(datasetHash, index, null, evidence, List.of());
  }

  /**
   * Asks for the vectors of some texts. Writ has them embedded through the gate, and repeats the
   * request with them. A restart may come between any two requests.
   */
  public static RetrievalReply needing(List<String> texts) {
    Require.between(1, MAX_NEEDED, "The number of texts to embed", texts.size());
    return new RetrievalReply("", "", null, List.of(), texts);
  }

  /** The hash of the dataset that the index was built from. */
  public String datasetHash() {
    return datasetHash;
  }

  /** The index that was searched. */
  public String index() {
    return index;
  }

  /** The space of the index's vectors, if they were searched. */
  public Optional<Embedding.Space> space() {
    return Optional.ofNullable(space);
  }

  /** A copy that says that vectors of this space were searched. */
  public RetrievalReply space(Embedding.Space searched) {
    return new RetrievalReply(datasetHash, index, searched, evidence, needed);
  }

  /** The passages, the best first. */
  public List<Evidence> evidence() {
    return evidence;
  }

  /** The texts to embed; empty in an answer. */
  public List<String> needed() {
    return needed;
  }
}
