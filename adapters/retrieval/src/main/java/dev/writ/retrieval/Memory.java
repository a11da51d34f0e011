package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryStore;
import dev.writ.tool.Component;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the steps and tools {@code memories:NAME/put}, {@code /search}, {@code /get} and {@code
 * /delete}, over the namespace of that name in each run's tenant. Not thread-safe; what it builds
 * is.
 *
 * <p>{@code put} and {@code search} are steps that call the tools {@code memories:NAME/write} and
 * {@code /query}, which are the names that rules see. A write takes up to 64 entries or keys. A key
 * has up to 256 characters, a text 65,536, and metadata 16 KiB of text, numbers, booleans or lists
 * of them.
 */
public final class Memory {
  static final String SECTION = "memories";

  static final JsonObject SETTINGS =
      Settings.object(
          JsonObject.of(Ranking.SETTINGS)
              .with("language", Settings.oneOf(Languages.CODES))
              .with("retention", Settings.TEXT)
              .members());

  private final String name;
  private final MemoryStore store;
  private Ranking ranking = Ranking.text();
  private String language = Languages.ANY;
  private @Nullable Duration retention;

  /**
   * A namespace's four parts, to register together or to give to an agent one by one. Immutable.
   */
  @ImplementedByWrit
  public interface Tools extends Component {
    /**
     * Writes {@code entries}, each with a {@code key}, a {@code text} and optionally {@code
     * metadata}.
     */
    Component put();

    /**
     * Finds {@code entries} by an optional {@code query}, {@code where} and {@code topK}.
     *
     * <p>{@code topK} is 5 by default and at most 100. With no query it lists the newest. With a
     * list on either side of {@code where}, any one value will do. The output's {@code unembedded}
     * counts the entries that were put with another embedding model or none. Put them again to
     * embed them.
     */
    Component search();

    /**
     * Reads the {@code entry} of a {@code key}.
     *
     * <p>The output's {@code found} says whether there is one.
     */
    Component get();

    /** Removes {@code keys}. */
    Component delete();

    @Override
    default void addTo(Registry registry) {
      List.of(put(), search(), get(), delete()).forEach(part -> part.addTo(registry));
    }
  }

  private Memory(String name, MemoryStore store) {
    this.name = Settings.name(name);
    this.store = requireNonNull(store, "store");
  }

  /** The namespace of that name. A runtime releases the store when it closes. */
  public static Memory of(String name, MemoryStore store) {
    return new Memory(name, store);
  }

  static Memory read(String name, JsonObject settings, MemoryStore store) {
    Memory memory = of(name, store).ranking(Ranking.read(settings));
    Settings.text(settings, "language").ifPresent(memory::language);
    settings.find("retention").map(JsonValue::asDuration).ifPresent(memory::retention);
    return memory;
  }

  /** Sets how searches rank. With vectors, each entry is embedded when it is put. */
  public Memory ranking(Ranking order) {
    ranking = requireNonNull(order, "ranking");
    return this;
  }

  /**
   * Sets the language of new entries by its code, such as {@code de}. By default, words of any
   * language are stemmed roughly. A query is analysed in each language that the namespace holds.
   */
  public Memory language(String code) {
    language = Languages.check(code);
    return this;
  }

  /**
   * Sets how long new entries are kept. By default they are kept until they are deleted.
   *
   * <p>Putting an entry again starts the time again. A manifest can set up to 365 days.
   */
  public Memory retention(Duration time) {
    retention = MemoryEntry.of(name, name).retention(time).retention().orElseThrow();
    return this;
  }

  /** The steps and tools. */
  public Tools build() {
    return new MemoryTools(name, store, ranking, language, retention).build();
  }
}
