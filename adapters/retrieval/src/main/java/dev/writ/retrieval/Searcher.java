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
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.search.TermQuery;

/** Ranks the items of an {@link Index} as they were at one moment. Thread-safe. */
record Searcher(DirectoryReader reader, Languages languages) {
  /** Up to this many vectors are all compared. Beyond it, the search walks Lucene's graph. */
  private static final int EXACT_VECTORS = 5_000;

  /** How many candidates a walk keeps. More find more of the true neighbours, and take longer. */
  private static final int BEAM = 200;

  /**
   * How far down each ranking a fusion looks, and the usual constant that damps the first ranks.
   */
  private static final int FUSED_DEPTH = 100;

  private static final int FUSION_CONSTANT = 60;

  /** Lucene allows 1,024 clauses, and filters need some. */
  private static final int MAX_TERMS = 960;

  private static final SortField IN_ORDER = new SortField(Index.ORDER, SortField.Type.LONG);

  record Hit(String key, long order, double score) {}

  /** What to find. An item must have one tag from each list of the filter. */
  record Wanted(
      Optional<String> text, Optional<Embedding> vector, List<List<JsonValue>> filter, int topK) {}

  /** The best first; or, with no text or vector to rank by, in the items' order. */
  List<Hit> search(Wanted wanted) throws IOException {
    Optional<String> text = wanted.text();
    Optional<Embedding> vector = wanted.vector();
    if (text.isPresent() && vector.isPresent()) {
      List<Hit> both =
          fuse(
              byText(text.get(), wanted, FUSED_DEPTH), byVector(vector.get(), wanted, FUSED_DEPTH));
      return best(both, wanted.topK());
    } else if (text.isPresent()) {
      return byText(text.get(), wanted, wanted.topK());
    } else if (vector.isPresent()) {
      return byVector(vector.get(), wanted, wanted.topK());
    }
    List<Hit> hits = new ArrayList<>();
    for (ScoreDoc found :
        lucene()
            .search(filtered(new MatchAllDocsQuery(), wanted), wanted.topK(), new Sort(IN_ORDER))
            .scoreDocs) {
      hits.add(hit(found.doc, 0));
    }
    return hits;
  }

  /** How many items pass the filter and have no vector in the space of the wanted one. */
  int unembedded(Wanted wanted) throws IOException {
    if (wanted.vector().isEmpty()) {
      return 0;
    }
    return lucene().count(filtered(new MatchAllDocsQuery(), wanted))
        - lucene().count(embedded(wanted.vector().get(), wanted));
  }

  /** Lucene's query cache is static, and would outlive the runtime. */
  private IndexSearcher lucene() {
    IndexSearcher searcher = new IndexSearcher(reader);
    searcher.setQueryCache(null);
    return searcher;
  }

  /** The text is analysed once for each language that the index holds. */
  private List<Hit> byText(String text, Wanted wanted, int most) throws IOException {
    SortedMap<Term, Integer> terms = new TreeMap<>();
    for (String language : Languages.CODES) {
      if (reader.getDocCount(language) > 0) {
        languages
            .terms(language, text)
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
    return ranked(filtered(any.build(), wanted), most);
  }

  private List<Hit> byVector(Embedding vector, Wanted wanted, int most) throws IOException {
    Optional<float[]> unit = Vectors.unit(vector);
    if (unit.isEmpty()) {
      return List.of();
    }
    String field = Index.vectorField(vector.space());
    Query candidates = embedded(vector, wanted);
    int count = lucene().count(candidates);
    if (count == 0) {
      return List.of();
    }
    // Lucene compares all that pass a filter when it is asked for as many neighbours as that.
    boolean exact = count <= EXACT_VECTORS;
    return ranked(
        new KnnFloatVectorQuery(
            field,
            unit.get(),
            exact ? count : BEAM,
            exact || !wanted.filter().isEmpty() ? candidates : null),
        most);
  }

  private static Query embedded(Embedding vector, Wanted wanted) {
    return filtered(
        new TermQuery(new Term(Index.SPACE, Index.vectorField(vector.space()))), wanted);
  }

  private static Query filtered(Query query, Wanted wanted) {
    BooleanQuery.Builder all = new BooleanQuery.Builder().add(query, Occur.MUST);
    for (List<JsonValue> tags : wanted.filter()) {
      all.add(new TermInSetQuery(Index.TAG, tags.stream().map(Index::term).toList()), Occur.FILTER);
    }
    return all.build();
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
    return hits.stream()
        .sorted(Comparator.comparingDouble(Hit::score).reversed().thenComparingLong(Hit::order))
        .limit(most)
        .toList();
  }

  /** To six digits, which is all that a float has. */
  static BigDecimal rounded(double score) {
    return new BigDecimal(score, new MathContext(6));
  }
}
