package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.json.JsonValue;
import dev.writ.knowledge.Embedding;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.KnnVectorsReader;
import org.apache.lucene.codecs.KnnVectorsWriter;
import org.apache.lucene.codecs.lucene912.Lucene912Codec;
import org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsFormat;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.ConcurrentMergeScheduler;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SegmentWriteState;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TieredMergePolicy;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A Lucene index of keyed texts, for datasets and memory alike. It stores no text, and is always
 * derived from something else. Not thread-safe, but the {@link Searcher} that it hands out is.
 */
final class Index implements Closeable {
  static final String KEY = "_key";
  static final String ORDER = "_order";
  static final String TAG = "_tag";
  static final String SPACE = "_space";

  private static final int BUFFER_MEGABYTES = 64;

  private final Directory directory;
  private final Languages languages = new Languages();
  private final ConcurrentMergeScheduler merges = new ConcurrentMergeScheduler();
  private final IndexWriter writer;
  private @Nullable DirectoryReader reader;

  /**
   * What is indexed.
   *
   * @param order breaks ties, the lowest first
   * @param tags what filters match
   */
  record Item(
      String key,
      long order,
      String language,
      String text,
      List<JsonValue> tags,
      Optional<Embedding> embedding) {}

  /** Takes over the directory, and closes it even if opening fails. */
  Index(Directory directory) throws IOException {
    this.directory = directory;
    try {
      this.writer =
          new IndexWriter(
              directory,
              new IndexWriterConfig(languages)
                  .setCodec(new Codec())
                  .setRAMBufferSizeMB(BUFFER_MEGABYTES)
                  .setMergePolicy(new TieredMergePolicy().setForceMergeDeletesPctAllowed(0))
                  .setMergeScheduler(merges)
                  .setMaxFullFlushMergeWaitMillis(0)
                  .setCommitOnClose(false));
    } catch (IOException | RuntimeException e) {
      IOUtils.closeWhileHandlingException(directory, languages);
      throw e;
    }
  }

  /** A searcher over items that never change. It is all on the heap, and needs no closing. */
  static Searcher of(List<Item> items) throws IOException {
    Index index = new Index(new ByteBuffersDirectory());
    try (IndexWriter writer = index.writer) {
      for (Item item : items) {
        index.put(item);
      }
      writer.commit();
    }
    return new Searcher(DirectoryReader.open(index.directory), index.languages);
  }

  static String vectorField(Embedding.Space space) {
    return "_vector:" + space;
  }

  /** A digest, since a term has a limit to its length and a tag has none. */
  static BytesRef term(JsonValue tag) {
    return new BytesRef(tag.digest());
  }

  void put(Item item) throws IOException {
    Document document = new Document();
    document.add(new StringField(KEY, item.key(), Field.Store.NO));
    document.add(new SortedDocValuesField(KEY, new BytesRef(item.key())));
    document.add(new NumericDocValuesField(ORDER, item.order()));
    document.add(new TextField(item.language(), item.text(), Field.Store.NO));
    item.tags().forEach(tag -> document.add(new StringField(TAG, term(tag), Field.Store.NO)));
    item.embedding()
        .ifPresent(
            embedding -> {
              String field = vectorField(embedding.space());
              document.add(new StringField(SPACE, field, Field.Store.NO));
              Vectors.unit(embedding)
                  .ifPresent(
                      unit ->
                          document.add(
                              new KnnFloatVectorField(
                                  field, unit, VectorSimilarityFunction.DOT_PRODUCT)));
            });
    writer.updateDocument(new Term(KEY, item.key()), document);
  }

  void delete(String key) throws IOException {
    writer.deleteDocuments(new Term(KEY, key));
  }

  /** A view of everything so far. It is valid until the next one is asked for. */
  Searcher searcher() throws IOException {
    DirectoryReader last = reader;
    DirectoryReader next =
        last == null ? DirectoryReader.open(writer) : DirectoryReader.openIfChanged(last, writer);
    if (next != null) {
      reader = next;
      IOUtils.close(last);
    }
    return new Searcher(requireNonNull(reader), languages);
  }

  /** Reads every byte against its checksum, which searching does not. */
  void check() throws IOException {
    for (LeafReaderContext leaf : searcher().reader().leaves()) {
      leaf.reader().checkIntegrity();
    }
  }

  /** Rewrites each segment that holds the terms or vector of something deleted. */
  void expunge() throws IOException {
    // A merge that began before a deletion carries it into a new segment, so one round may not be
    // enough.
    while (searcher().reader().hasDeletions()) {
      merges.sync();
      writer.forceMergeDeletes();
    }
  }

  /** What the last commit was marked with. */
  Map<String, String> mark() {
    Map<String, String> mark = new HashMap<>();
    writer.getLiveCommitData().forEach(entry -> mark.put(entry.getKey(), entry.getValue()));
    return mark;
  }

  void commit(Map<String, String> mark) throws IOException {
    writer.setLiveCommitData(mark.entrySet());
    writer.commit();
  }

  /** Drops what was not committed, and ends any merge and its thread. */
  @Override
  public void close() throws IOException {
    IOUtils.close(reader, writer, directory, languages);
  }

  /** Lucene's own format under its own name, without its limit of 1,024 dimensions. */
  private static final class Codec extends Lucene912Codec {
    private final KnnVectorsFormat stock = new Lucene99HnswVectorsFormat();
    private final KnnVectorsFormat longer =
        new KnnVectorsFormat(stock.getName()) {
          @Override
          public KnnVectorsWriter fieldsWriter(SegmentWriteState state) throws IOException {
            return stock.fieldsWriter(state);
          }

          @Override
          public KnnVectorsReader fieldsReader(SegmentReadState state) throws IOException {
            return stock.fieldsReader(state);
          }

          @Override
          public int getMaxDimensions(String field) {
            return Embedding.MAX_DIMENSIONS;
          }
        };

    @Override
    public KnnVectorsFormat getKnnVectorsFormatForField(String field) {
      return longer;
    }
  }
}
