package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.json.JsonObject;
import dev.writ.knowledge.DocumentReader;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryMatches;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.MemoryStore;
import dev.writ.knowledge.Namespace;
import dev.writ.knowledge.Reasoner;
import dev.writ.knowledge.Retriever;
import dev.writ.tool.Component;
import dev.writ.tool.ToolException;
import dev.writ.tool.ToolProvider;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The manifest sections {@code retrieval}, {@code reasoning} and {@code memories}. Not thread-safe;
 * what it builds is. {@link Retrieval}, {@link Reasoning} and {@link Memory} make the same steps in
 * Java.
 */
public final class Knowledge {
  private final Map<String, Retriever> retrievers = new TreeMap<>();
  private final Map<String, Reasoner> reasoners = new TreeMap<>();
  private @Nullable MemoryStore store;
  private @Nullable Path vectorFolder;
  private DocumentReader documents = Library.ONLY_TEXT;

  private record Section(
      String section, Supplier<JsonObject> schema, BiFunction<String, JsonObject, Component> reader)
      implements ToolProvider {
    /** The schemas name Lucene's analysers, which a flow without the section should not load. */
    @Override
    public JsonObject settingsSchema() {
      return schema.get();
    }

    @Override
    public Component configure(Declaration declared) {
      return reader.apply(declared.name(), declared.settings());
    }
  }

  private Knowledge() {}

  /** Sections that write nothing to disk, and have no store for memories. */
  public static Knowledge sections() {
    return new Knowledge();
  }

  /**
   * Sets where {@code memories} are kept. Without a store, such a flow plans and replays, and its
   * calls fail.
   */
  public Knowledge memories(MemoryStore memories) {
    store = requireNonNull(memories, "store");
    return this;
  }

  /** Indexes the documents that this reader knows, such as PDFs. By default only text files are. */
  public Knowledge documents(DocumentReader reader) {
    documents = requireNonNull(reader, "reader");
    return this;
  }

  /**
   * Keeps the vectors of passages in a folder, encrypted if the store of runs is. By default each
   * process embeds them again.
   */
  public Knowledge keepVectorsIn(Path folder) {
    vectorFolder = folder.toAbsolutePath();
    return this;
  }

  /** Adds a retriever that manifests may name. */
  public Knowledge retriever(String name, Retriever retriever) {
    retrievers.put(Settings.name(name), requireNonNull(retriever, "retriever"));
    return this;
  }

  /** Adds a reasoner that manifests may name. */
  public Knowledge reasoner(String name, Reasoner reasoner) {
    reasoners.put(Settings.name(name), requireNonNull(reasoner, "reasoner"));
    return this;
  }

  /** The component to register. It touches no file until a live run calls it. */
  public Component build() {
    Library library = new Library(vectorFolder, documents);
    MemoryStore memories = store == null ? new NoStore() : store;
    Function<String, Retriever> retriever = named("retriever", new TreeMap<>(retrievers));
    Function<String, Reasoner> reasoner = named("reasoner", new TreeMap<>(reasoners));
    List<Section> sections =
        List.of(
            new Section(
                Retrieval.SECTION,
                () -> Retrieval.SETTINGS,
                (name, settings) -> Retrieval.read(name, settings, retriever).build(library)),
            new Section(
                Reasoning.SECTION,
                () -> Reasoning.SETTINGS,
                (name, settings) -> Reasoning.read(name, settings, reasoner)),
            new Section(
                Memory.SECTION,
                () -> Memory.SETTINGS,
                (name, settings) -> Memory.read(name, settings, memories).build()));
    return registry -> {
      sections.forEach(section -> registry.provide(ToolProvider.class, section));
      registry.onClose(library::clear);
      registry.onClose(memories::release);
    };
  }

  private static <T> Function<String, T> named(String kind, Map<String, T> known) {
    return name ->
        Optional.ofNullable(known.get(name))
            .orElseThrow(
                () ->
                    Settings.invalid(
                        "The host has no %s named '%s'. It has %s.", kind, name, known.keySet()));
  }

  private static final class NoStore implements MemoryStore {
    private static ToolException missing() {
      return ToolException.notApplied(
              "The host has no store for memories. Give it one with Knowledge.memories.")
          .withCode(ErrorCode.INVALID_USE);
    }

    @Override
    public void put(Namespace namespace, String writeId, List<MemoryEntry> entries) {
      throw missing();
    }

    @Override
    public void delete(Namespace namespace, String writeId, List<String> keys) {
      throw missing();
    }

    @Override
    public Optional<MemoryEntry> get(Namespace namespace, String key) {
      throw missing();
    }

    @Override
    public MemoryMatches search(Namespace namespace, MemoryQuery query) {
      throw missing();
    }
  }
}
