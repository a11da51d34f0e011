package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.DocumentReader;
import dev.writ.knowledge.Retriever;
import dev.writ.tool.Step;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the step {@code retrieval:NAME}, which finds evidence in a dataset under a contract. Not
 * thread-safe; the step is.
 *
 * <p>Its input is {@code query}, and optionally a smaller {@code topK} or {@code scope}. Its output
 * is {@code evidence}, the {@code contract} in force, and the files that were {@code skipped} since
 * they are not text. Evidence that breaks the contract fails the call with {@code contract_broken}.
 *
 * <p>A passage has {@code id}, {@code source}, {@code text} and {@code hash}, and under {@code
 * about} its {@code score}, {@code sourceHash}, {@code dataset} and {@code contract}. Its id ends
 * with UTF-16 offsets. {@code skipped} names the first 20 files. Rules match the search as {@code
 * retrieval:NAME/search} or {@code action:retrieve}. The 16 indexes that were used last are kept.
 *
 * <p>In a manifest, {@code embedding} names the ranking's model, and {@code retriever} names one
 * that was {@linkplain Knowledge#retriever added}.
 */
public final class Retrieval {
  static final String SECTION = "retrieval";

  private static final int MAX_TOP_K = 100;
  private static final int MIN_PASSAGE = 100;
  private static final int MAX_PASSAGE = 20_000;

  static final JsonObject SETTINGS =
      Settings.object(
          JsonObject.of(Ranking.SETTINGS)
              .with("dataset", Settings.WORDS)
              .with("description", Settings.TEXT)
              .with("language", Settings.oneOf(Languages.CODES))
              .with("passageLength", Settings.whole(MIN_PASSAGE, MAX_PASSAGE))
              .with("topK", Settings.whole(1, MAX_TOP_K))
              .with("scope", Scope.SCHEMA)
              .with("index", Settings.WORDS)
              .with("retriever", Settings.WORDS)
              .members(),
          "dataset");

  private final String name;
  private final String dataset;
  private String description;
  private LuceneRetriever.@Nullable Analysis analysis;
  private Ranking ranking = Ranking.text();
  private int topK = 5;
  private Scope scope = Scope.ALL;
  private @Nullable String index;
  private @Nullable Retriever retriever;
  private @Nullable Path vectorFolder;
  private DocumentReader documents = Library.ONLY_TEXT;

  private Retrieval(String name, String dataset) {
    this.name = Settings.name(name);
    this.dataset = requireNonNull(dataset, "dataset");
    this.description = "Searches " + dataset + ", and returns passages as evidence to cite by id.";
  }

  /** A retrieval from the dataset that the flow declares with that id. */
  public static Retrieval of(String name, String dataset) {
    return new Retrieval(name, dataset);
  }

  static Retrieval read(String name, JsonObject settings, Function<String, Retriever> retrievers) {
    Retrieval retrieval =
        of(name, settings.get("dataset").asText()).ranking(Ranking.read(settings));
    retrieval.scope = Scope.of(Settings.texts(settings, "scope"));
    Settings.text(settings, "description").ifPresent(retrieval::description);
    Settings.text(settings, "language").ifPresent(retrieval::language);
    Settings.number(settings, "passageLength").ifPresent(retrieval::passageLength);
    Settings.number(settings, "topK").ifPresent(retrieval::topK);
    Settings.text(settings, "index").ifPresent(retrieval::index);
    Settings.text(settings, "retriever").map(retrievers).ifPresent(retrieval::retriever);
    return retrieval;
  }

  /** Says what the dataset holds, for the models that may search it. */
  public Retrieval description(String text) {
    description = requireNonNull(text, "description");
    return this;
  }

  /**
   * Sets the language by its code, such as {@code de}, for its own stemming and stop words. By
   * default, words of any language are stemmed roughly: they also match by their first five
   * letters, after stemming in Cyrillic or Arabic script. Chinese, Japanese and Korean are then
   * indexed in pairs of characters.
   */
  public Retrieval language(String code) {
    analysis = new LuceneRetriever.Analysis(Languages.check(code), analysis().passageLength());
    return this;
  }

  /** Sets the most characters in a passage, from 100 to 20,000. The default is 2,000. */
  public Retrieval passageLength(int characters) {
    analysis =
        new LuceneRetriever.Analysis(
            analysis().language(),
            Settings.between(MIN_PASSAGE, MAX_PASSAGE, "passageLength", characters));
    return this;
  }

  /** Sets how passages are ranked, which pins any embedding model and its dimensions. */
  public Retrieval ranking(Ranking order) {
    ranking = requireNonNull(order, "ranking");
    return this;
  }

  /** Sets the most passages in an answer, from 1 to 100. The default is 5. */
  public Retrieval topK(int passages) {
    topK = Settings.between(1, MAX_TOP_K, "topK", passages);
    return this;
  }

  /** Limits it to some files and folders of the dataset. */
  public Retrieval scope(String path, String... others) {
    scope = Scope.of(Stream.concat(Stream.of(path), Stream.of(others)).toList());
    return this;
  }

  /**
   * Pins the index. By default it is the Lucene index that the other settings describe.
   *
   * <p>That index is named {@code lucene-1/RANKING/LANGUAGE/PASSAGELENGTH}.
   */
  public Retrieval index(String id) {
    index = requireNonNull(id, "index");
    return this;
  }

  /** Uses this retriever in place of Lucene. It needs an {@link #index}. */
  public Retrieval retriever(Retriever own) {
    retriever = requireNonNull(own, "retriever");
    return this;
  }

  /** Indexes the documents that this reader knows, such as PDFs. By default only text files are. */
  public Retrieval documents(DocumentReader reader) {
    documents = requireNonNull(reader, "reader");
    return this;
  }

  /**
   * Keeps the vectors of passages in a folder, encrypted if the store of runs is. By default each
   * process embeds them again.
   *
   * <p>Vectors are found by their text, so a changed dataset pays only for new passages. They are
   * never removed, and the folder may be deleted whenever nothing is running.
   */
  public Retrieval keepVectorsIn(Path folder) {
    vectorFolder = folder.toAbsolutePath();
    return this;
  }

  /** The step, to register or to give to an agent. It keeps its index on the heap between runs. */
  public Step<JsonValue> build() {
    if (vectorFolder != null && (retriever != null || ranking.embedder().isEmpty())) {
      throw Settings.invalid("Only Lucene with a vector or hybrid ranking has vectors to keep.");
    }
    return build(new Library(vectorFolder, documents));
  }

  Step<JsonValue> build(Library library) {
    if (retriever != null && (index == null || analysis != null)) {
      throw Settings.invalid(
          "A retriever of the host's needs an 'index' to be held to, and takes no 'language' or 'passageLength'.");
    }
    LuceneRetriever lucene = new LuceneRetriever(library, analysis(), ranking, scope);
    Contract contract =
        new Contract(dataset, index == null ? lucene.index() : index, ranking.space(), topK, scope);
    return new RetrievalStep(
            SECTION + ":" + name,
            contract,
            ranking,
            retriever == null ? lucene : retriever,
            library)
        .step(description);
  }

  private LuceneRetriever.Analysis analysis() {
    return analysis == null ? LuceneRetriever.Analysis.DEFAULT : analysis;
  }
}
