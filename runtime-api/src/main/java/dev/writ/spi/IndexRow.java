package dev.writ.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RunIndex} as columns, for a journal that keeps it in a table. Times are milliseconds
 * since 1970.
 *
 * @param wake for {@link RunQuery#dueBy()}
 * @param waitingSince for the order of {@link RunQuery#waitingFor()}
 * @param generation for {@link RunQuery#heldIn()}
 * @param details a JSON object with what no query selects by
 * @param terms a JSON array of texts, to be searched for {@link #termsOf}
 */
public record IndexRow(
    @Nullable Long wake,
    @Nullable Long waitingSince,
    @Nullable Long generation,
    String details,
    String terms) {
  private static final String WAIT = "wait:";
  private static final String PARENT = "parent:";
  private static final String CONTEXT = "context:";
  private static final String CODE = "code:";
  private static final String ROLE = "role:";
  private static final String BLOCKED = "blocked:";
  private static final String NEWEST = "session:newest";
  private static final String CONTINUED = "session:continued";

  /** The columns of this index. Equal indexes have equal columns. */
  public static IndexRow of(RunIndex index) {
    Map<String, Long> waits = new TreeMap<>();
    index.waits().forEach((kind, since) -> waits.put(kind.name(), since.toEpochMilli()));
    Set<String> terms = new TreeSet<>();
    waits.keySet().forEach(kind -> terms.add(WAIT + kind));
    index.parent().ifPresent(parent -> terms.add(PARENT + parent.value()));
    index.context().forEach(fingerprint -> terms.add(CONTEXT + fingerprint));
    index.code().forEach(code -> terms.add(CODE + code));
    index.roles().forEach(role -> terms.add(roleTerm(role)));
    index.blockedBy().ifPresent(cause -> terms.add(BLOCKED + cause.code()));
    if (index.isSession()) {
      terms.add(index.isContinued() ? CONTINUED : NEWEST);
    }
    Map<String, Object> details = new TreeMap<>();
    index.mode().ifPresent(mode -> details.put("mode", mode.toString()));
    if (!waits.isEmpty()) {
      details.put("waits", waits);
    }
    if (!index.spent().isEmpty()) {
      details.put("spent", index.spent());
    }
    if (index.answered() != 0 || !index.waited().isZero()) {
      details.put("answered", index.answered());
      details.put("waited", index.waited().toMillis());
    }
    return new IndexRow(
        index.wake().map(Instant::toEpochMilli).orElse(null),
        index.waitingSince().map(Instant::toEpochMilli).orElse(null),
        index.generation().orElse(null),
        details.isEmpty() ? "{}" : Json.from(details).toString(),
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
    query.role().ifPresent(role -> lists.add(List.of(roleTerm(role))));
    query.blockedBy().ifPresent(cause -> lists.add(List.of(BLOCKED + cause.code())));
    if (query.isSessions()) {
      lists.add(List.of(NEWEST));
    }
    return List.copyOf(lists);
  }

  /** Whether the term is of a kind that has many values, each of which few runs tend to share. */
  public static boolean isRare(String term) {
    return term.startsWith(CONTEXT) || term.startsWith(PARENT);
  }

  /**
   * The index that these columns hold.
   *
   * @throws WritException {@code store_corrupt} if they hold none
   */
  public RunIndex toIndex(RunId run) {
    try {
      RunIndex index = withDetails(fromTerms());
      index = generation == null ? index : index.generation(generation);
      return wake == null ? index : index.wake(Instant.ofEpochMilli(wake));
    } catch (WritException | IllegalArgumentException e) {
      throw new WritException(
          ErrorCode.STORE_CORRUPT,
          "The index of run " + run + " is damaged. Restore the store from a backup.",
          e);
    }
  }

  private RunIndex fromTerms() {
    List<String> all = Json.parse(terms).asList().stream().map(JsonValue::asText).toList();
    RunIndex index =
        RunIndex.EMPTY
            .context(values(all, CONTEXT))
            .code(values(all, CODE))
            .roles(
                values(all, ROLE).stream()
                    .map(role -> URLDecoder.decode(role, UTF_8))
                    .collect(Collectors.toSet()));
    for (String parent : values(all, PARENT)) {
      index = index.parent(RunId.of(parent));
    }
    for (String cause : values(all, BLOCKED)) {
      index = index.blockedBy(new ErrorCode(cause));
    }
    return all.contains(NEWEST) || all.contains(CONTINUED)
        ? index.session(all.contains(CONTINUED))
        : index;
  }

  private RunIndex withDetails(RunIndex start) {
    JsonObject json = Json.parse(details).asObject();
    Map<String, BigDecimal> spent = new TreeMap<>();
    members(json, "spent").forEach((counter, amount) -> spent.put(counter, amount.asNumber()));
    RunIndex index =
        start
            .spent(spent)
            .answered(
                json.find("answered").map(JsonValue::asLong).orElse(0L).intValue(),
                Duration.ofMillis(json.find("waited").map(JsonValue::asLong).orElse(0L)));
    for (Map.Entry<String, JsonValue> wait : members(json, "waits").entrySet()) {
      index =
          index.waitingFor(
              new Wait.Kind(wait.getKey()), Instant.ofEpochMilli(wait.getValue().asLong()));
    }
    String mode = json.find("mode").map(JsonValue::asText).orElse("");
    return Stream.of(RunMode.values())
        .filter(known -> known.toString().equals(mode))
        .findAny()
        .map(index::mode)
        .orElse(index);
  }

  /** A role can be any text, and not every database takes every character. */
  private static String roleTerm(String role) {
    return ROLE + URLEncoder.encode(role, UTF_8);
  }

  private static Map<String, JsonValue> members(JsonObject json, String name) {
    return json.find(name).map(JsonValue::asObject).orElse(JsonObject.EMPTY).members();
  }

  private static Set<String> values(List<String> terms, String prefix) {
    return terms.stream()
        .filter(term -> term.startsWith(prefix))
        .map(term -> term.substring(prefix.length()))
        .collect(Collectors.toSet());
  }
}
