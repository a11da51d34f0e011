package dev.writ.spi;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RunIndex} as four columns, for a journal that keeps it in a table. Times are
 * milliseconds since 1970.
 *
 * @param wake for {@link RunQuery#dueBy()}
 * @param waitingSince for the order of {@link RunQuery#waitingFor()}
 * @param waits a JSON object with the time for each kind of wait
 * @param terms a JSON array of texts, to be searched for {@link #termsOf}
 */
public record IndexRow(
    @Nullable Long wake, @Nullable Long waitingSince, String waits, String terms) {
  private static final String WAIT = "wait:";
  private static final String PARENT = "parent:";
  private static final String CONTEXT = "context:";
  private static final String CODE = "code:";

  /** The columns of this index. Equal indexes have equal columns. */
  public static IndexRow of(RunIndex index) {
    Map<String, Long> waits = new TreeMap<>();
    index.waits().forEach((kind, since) -> waits.put(kind.name(), since.toEpochMilli()));
    Set<String> terms = new TreeSet<>();
    waits.keySet().forEach(kind -> terms.add(WAIT + kind));
    index.parent().ifPresent(parent -> terms.add(PARENT + parent.value()));
    index.context().forEach(fingerprint -> terms.add(CONTEXT + fingerprint));
    index.code().forEach(code -> terms.add(CODE + code));
    return new IndexRow(
        index.wake().map(Instant::toEpochMilli).orElse(null),
        index.waitingSince().map(Instant::toEpochMilli).orElse(null),
        Json.from(waits).toString(),
        Json.from(List.copyOf(terms)).toString());
  }

  /** What the query asks of the terms: a run must have at least one from each list. */
  public static List<List<String>> termsOf(RunQuery query) {
    List<List<String>> lists = new ArrayList<>();
    if (!query.waitingFor().isEmpty()) {
      lists.add(query.waitingFor().stream().map(kind -> WAIT + kind.name()).toList());
    }
    query.parent().ifPresent(parent -> lists.add(List.of(PARENT + parent.value())));
    query.context().forEach(fingerprint -> lists.add(List.of(CONTEXT + fingerprint)));
    query.needing().ifPresent(code -> lists.add(List.of(CODE + code)));
    return List.copyOf(lists);
  }

  /**
   * The index that these columns hold.
   *
   * @throws WritException {@code store_corrupt} if they hold none
   */
  public RunIndex toIndex(RunId run) {
    try {
      List<String> all = Json.parse(terms).asList().stream().map(JsonValue::asText).toList();
      RunIndex index = RunIndex.EMPTY.context(values(all, CONTEXT)).code(values(all, CODE));
      for (String parent : values(all, PARENT)) {
        index = index.parent(RunId.of(parent));
      }
      for (Map.Entry<String, JsonValue> wait : Json.parse(waits).asObject().members().entrySet()) {
        index =
            index.waitingFor(
                new Wait.Kind(wait.getKey()),
                Instant.ofEpochMilli(wait.getValue().asNumber().longValue()));
      }
      return wake == null ? index : index.wake(Instant.ofEpochMilli(wake));
    } catch (WritException e) {
      throw new WritException(
          ErrorCode.STORE_CORRUPT,
          "The index of run " + run + " is damaged. Restore the store from a backup.",
          e);
    }
  }

  private static Set<String> values(List<String> terms, String prefix) {
    return terms.stream()
        .filter(term -> term.startsWith(prefix))
        .map(term -> term.substring(prefix.length()))
        .collect(Collectors.toSet());
  }
}
