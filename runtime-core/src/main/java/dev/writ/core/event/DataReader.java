package dev.writ.core.event;

import dev.writ.core.policy.PolicyValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the members of an event's data. One that is absent is empty, false or null. */
record DataReader(JsonObject json) {
  DataReader(JsonValue json) {
    this(json.asObject());
  }

  boolean has(String name) {
    return json.members().containsKey(name);
  }

  /** A member that must be there. */
  JsonValue get(String name) {
    return json.get(name);
  }

  String name(String name) {
    return get(name).asText();
  }

  int count(String name) {
    return Math.toIntExact(get(name).asLong());
  }

  @Nullable JsonValue find(String name) {
    return json.members().get(name);
  }

  <T> @Nullable T find(String name, Function<JsonValue, T> read) {
    return json.find(name).map(read).orElse(null);
  }

  String text(String name) {
    return has(name) ? name(name) : "";
  }

  boolean flag(String name) {
    return has(name) && get(name).asBoolean();
  }

  @Nullable Instant time(String name) {
    return find(name, time -> Instant.parse(time.asText()));
  }

  JsonObject object(String name) {
    return has(name) ? get(name).asObject() : JsonObject.EMPTY;
  }

  List<String> texts(String name) {
    return list(name, JsonValue::asText);
  }

  <T> List<T> list(String name, Function<JsonValue, T> read) {
    return has(name) ? get(name).asList().stream().map(read).toList() : List.of();
  }

  <T> Map<String, T> map(String name, BiFunction<String, JsonValue, T> read) {
    Map<String, T> map = new TreeMap<>();
    object(name).members().forEach((key, value) -> map.put(key, read.apply(key, value)));
    return Collections.unmodifiableMap(map);
  }

  /** The constant whose stored name, which its {@code toString} gives, the member holds. */
  <E extends Enum<E>> E choice(String name, Class<E> type) {
    return Arrays.stream(type.getEnumConstants())
        .filter(known -> known.toString().equals(name(name)))
        .findAny()
        .orElseThrow(() -> EventCodec.tooNew("the " + name + " " + name(name)));
  }

  Map<String, BigDecimal> amounts(String name) {
    return map(name, (counter, amount) -> amount.asNumber());
  }

  Charge charge(String name) {
    return new Charge(amounts(name), Set.copyOf(texts("estimated")));
  }

  @Nullable Charge charged() {
    return has("charged") ? charge("charged") : null;
  }

  Failure failure() {
    DataReader error = new DataReader(get("error"));
    return new Failure(new ErrorCode(error.name("code")), error.name("message"));
  }

  Actor actor() {
    return new Actor(name("actor"), text("reason"));
  }

  @Nullable Actor anyActor() {
    return has("actor") ? actor() : null;
  }

  Outcome outcome() {
    Failure failure = has("output") ? null : failure();
    return new Outcome(
        find("output"),
        failure,
        failure == null || has("told") ? text("told") : failure.message(),
        flag("simulated"),
        failure == null || flag("mayHaveChanged"),
        text("sameAs"));
  }

  @Nullable Outcome anyOutcome() {
    return has("output") || has("error") ? outcome() : null;
  }

  ProcessName process() {
    DataReader process = new DataReader(get("process"));
    return new ProcessName(
        process.get("pid").asLong(), process.get("since").asLong(), process.name("runtime"));
  }

  List<ArtifactValue> artifacts(String step) {
    return list("artifacts", DataReader::new).stream()
        .map(
            one ->
                new ArtifactValue(
                    one.name("digest"),
                    one.name("name"),
                    one.get("size").asLong(),
                    step,
                    one.texts("parents")))
        .toList();
  }

  @Nullable PolicyValue ceiling() {
    return find("ceiling", ceiling -> PolicyValue.fromJson(ceiling.asObject()));
  }
}
