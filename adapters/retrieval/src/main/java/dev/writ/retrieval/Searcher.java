package dev.writ.retrieval;

import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.Embedding;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.VectorScorer;
import org.apache.lucene.util.Bits;

/** Ranks the items of an {@link Index} as they were at one moment. Thread-safe. */
record Searcher(IndexReader reader, Languages languages) {
  /** Up to this many vectors are all compared. Beyond it, the search walks Lucene's graph. */
  private static final int EXACT_VECTORS = 5_000;

  /** A walk takes about as long as comparing this many, and longer the more that it must skip. */
  private static final long WALK_COST = 20_000;

  /** How many candidates a walk keeps. More find more of the true neighbours, and take longer. */
  private static final int BEAM = 200;

  /**
   * How far down each ranking a fusion looks, and the usual constant that damps the first ranks.
   */
  private static final int FUSED_DEPTH = 100;

  private static final int FUSION_CONSTANT = 60;

  /** Lucene allows 1,024 clauses. */
  private static final int MAX_TERMS = 960;

  private static final SortField IN_ORDER = new SortField(Index.ORDER, SortField.Type.LONG);

  private static final Comparator<Hit> BEST_FIRST =
      Comparator.comparingDouble(Hit::score).reversed().thenComparingLong(Hit::order);

  record Hit(String key, long order, double score) {}

  /** A searcher over only the items that have one tag from each of these lists. */
  Searcher where(List<List<JsonValue>> filter) throws IOException {
    return filter.isEmpty() ? this : new Searcher(Filtered.view(reader, filter), languages);
  }

  /** The best first; or, with no text or vector to rank by, in the items' order. */
  List<Hit> search(Optional<String> text, Optional<Embedding> vector, int topK) throws IOException {
    if (text.isPresent() && vector.isPresent()) {
      return best(fuse(byText(text.get(), FUSED_DEPTH), byVector(vector.get(), FUSED_DEPTH)), topK);
    } else if (text.isPresent()) {
      return byText(text.get(), topK);
    } else if (vector.isPresent()) {
      return byVector(vector.get(), topK);
    }
    List<Hit> hits = new ArrayList<>();
    for (ScoreDoc found :
        lucene().search(new MatchAllDocsQuery(), topK, new Sort(IN_ORDER)).scoreDocs) {
      hits.add(hit(found.doc, 0));
    }
    return hits;
  }

  /** How many items have no vector in the space of this one. */
  int unembedded(Optional<Embedding> vector) throws IOException {
    return vector.isEmpty() ? 0 : reader.numDocs() - lucene().count(embedded(vector.get()));
  }

  /** Lucene's query cache is static, and would outlive the runtime. */
  private IndexSearcher lucene() {
    IndexSearcher searcher = new IndexSearcher(reader);
    searcher.setQueryCache(null);
    return searcher;
  }

  /** The text is analysed once for each language that the index holds. */
  private List<Hit> byText(String text, int most) throws IOException {
    SortedMap<Term, Integer> terms = new TreeMap<>();
    for (String language : Languages.CODES) {
      if (reader.getDocCount(language) > 0) {
        Languages.terms(languages, language, text)
            .forEach(term -> terms.merge(new Term(language, term), 1, Integer::sum));
      }
    }
    if (terms.size() > MAX_TERMS) {
      throw ToolException.notApplied(
              "The query has %s distinct terms, and may have %s. Shorten it."
                  .formatted(terms.size(), MAX_TERMS))
          .withCode(ErrorCode.LIMIT_EXCEEDED);
    }
    BooleanQuery.Builder any = new BooleanQuery.Builder();
    terms.forEach(
        (term, count) ->
            any.add(new BoostQuery(new TermQuery(term), count.floatValue()), Occur.SHOULD));
    return ranked(any.build(), most);
  }

  private List<Hit> byVector(Embedding vector, int most) throws IOException {
    Optional<float[]> unit = Vectors.unit(vector);
    if (unit.isEmpty()) {
      return List.of();
    }
    String field = Index.vectorField(vector.space());
    Query candidates = embedded(vector);
    long count = lucene().count(candidates);
    long all = reader.maxDoc();
    if (count <= EXACT_VECTORS || (2 * count <= all && count * count <= WALK_COST * all)) {
      return nearest(field, unit.get(), most);
    }
    // A narrower beam among fewer candidates covers as much of the graph.
    int beam = (int) Math.max(Math.max(most, BEAM / 2), BEAM * count / all);
    // Told of the candidates, Lucene gives up a walk through a segment that has few of them.
    return ranked(
        new KnnFloatVectorQuery(field, unit.get(), beam, count < all ? candidates : null), most);
  }

  private static Query embedded(Embedding vector) {
    return new TermQuery(new Term(Index.SPACE, Index.vectorField(vector.space())));
  }

  /** Compares every vector. Lucene's own exact search would break ties by its order. */
  private List<Hit> nearest(String field, float[] unit, int most) throws IOException {
    PriorityQueue<Hit> kept = new PriorityQueue<>(BEST_FIRST.reversed());
    for (LeafReaderContext leaf : reader.leaves()) {
      FloatVectorValues vectors = leaf.reader().getFloatVectorValues(field);
      VectorScorer scorer = vectors == null ? null : vectors.scorer(unit);
      if (scorer == null) {
        continue;
      }
      Bits live = leaf.reader().getLiveDocs();
      DocIdSetIterator items = scorer.iterator();
      for (int item = items.nextDoc();
          item != DocIdSetIterator.NO_MORE_DOCS;
          item = items.nextDoc()) {
        if (live == null || live.get(item)) {
          float score = scorer.score();
          if (kept.size() < most || score >= kept.element().score()) {
            kept.add(hit(leaf.docBase + item, score));
          }
          if (kept.size() > most) {
            kept.remove();
          }
        }
      }
    }
    return best(List.copyOf(kept), most);
  }

  /** Ties go by the items' order and not by Lucene's, which merges change. */
  private List<Hit> ranked(Query query, int most) throws IOException {
    List<Hit> hits = new ArrayList<>();
    for (ScoreDoc found :
        lucene().search(query, most, new Sort(SortField.FIELD_SCORE, IN_ORDER)).scoreDocs) {
      hits.add(hit(found.doc, (Float) ((FieldDoc) found).fields[0]));
    }
    return hits;
  }

  private Hit hit(int document, double score) throws IOException {
    LeafReaderContext leaf = reader.leaves().get(ReaderUtil.subIndex(document, reader.leaves()));
    SortedDocValues keys = DocValues.getSorted(leaf.reader(), Index.KEY);
    NumericDocValues orders = DocValues.getNumeric(leaf.reader(), Index.ORDER);
    if (!keys.advanceExact(document - leaf.docBase)
        || !orders.advanceExact(document - leaf.docBase)) {
      throw new IOException("The index has an item with no key.");
    }
    return new Hit(keys.lookupOrd(keys.ordValue()).utf8ToString(), orders.longValue(), score);
  }

  private static List<Hit> fuse(List<Hit> byText, List<Hit> byVector) {
    Map<String, Hit> fused = new HashMap<>();
    for (List<Hit> ranking : List.of(byText, byVector)) {
      for (int rank = 0; rank < ranking.size(); rank++) {
        Hit hit = ranking.get(rank);
        fused.merge(
            hit.key(),
            new Hit(hit.key(), hit.order(), 1.0 / (FUSION_CONSTANT + rank + 1)),
            (one, other) -> new Hit(one.key(), one.order(), one.score() + other.score()));
      }
    }
    return List.copyOf(fused.values());
  }

  private static List<Hit> best(List<Hit> hits, int most) {
    return hits.stream().sorted(BEST_FIRST).limit(most).toList();
  }

  /** To six digits, which is all that a float has. */
  static BigDecimal rounded(double score) {
    return new BigDecimal(score, new MathContext(6));
  }
}
