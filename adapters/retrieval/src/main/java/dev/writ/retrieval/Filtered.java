package dev.writ.retrieval;

import dev.writ.json.JsonValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiReader;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A segment in which the items that fail a filter look deleted. A search makes up to five queries,
 * and this way its filter is evaluated once. The statistics of terms stay those of the whole index.
 */
final class Filtered extends FilterLeafReader {
  private final FixedBitSet passing;
  private final int count;

  private Filtered(LeafReader segment, List<List<JsonValue>> filter) throws IOException {
    super(segment);
    passing = new FixedBitSet(segment.maxDoc());
    passing.set(0, segment.maxDoc());
    for (List<JsonValue> tags : filter) {
      passing.and(withAny(segment, tags));
    }
    count = passing.cardinality();
  }

  /** The items that have one tag from each list. The view holds nothing, and needs no closing. */
  static IndexReader view(IndexReader index, List<List<JsonValue>> filter) throws IOException {
    List<IndexReader> segments = new ArrayList<>();
    for (LeafReaderContext leaf : index.leaves()) {
      segments.add(new Filtered(leaf.reader(), filter));
    }
    return new MultiReader(segments.toArray(IndexReader[]::new), false);
  }

  private static FixedBitSet withAny(LeafReader segment, List<JsonValue> tags) throws IOException {
    FixedBitSet found = new FixedBitSet(segment.maxDoc());
    Bits live = segment.getLiveDocs();
    for (JsonValue tag : tags) {
      PostingsEnum items =
          segment.postings(new Term(Index.TAG, Index.term(tag)), PostingsEnum.NONE);
      while (items != null && items.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
        if (live == null || live.get(items.docID())) {
          found.set(items.docID());
        }
      }
    }
    return found;
  }

  @Override
  public Bits getLiveDocs() {
    return passing;
  }

  @Override
  public int numDocs() {
    return count;
  }

  @Override
  public @Nullable CacheHelper getCoreCacheHelper() {
    return null;
  }

  @Override
  public @Nullable CacheHelper getReaderCacheHelper() {
    return null;
  }
}
