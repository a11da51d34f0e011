package dev.writ.core.event;

import dev.writ.core.plan.Stored;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the members of an event's data, as {@link DataWriter} writes them. */
final class DataReader extends Stored {
  private final String step;

  /** The step is the one that the data is about, which is stored beside it. */
  DataReader(String step, JsonValue data) {
    super(data);
    this.step = step;
  }

  String step() {
    return step;
  }

  CallId call() {
    return new CallId(step, text("effect"));
  }

  /** A member that is an object and must be there. */
  DataReader nested(String name) {
    return new DataReader(step, get(name));
  }

  /** What the reader makes of each object in a list. */
  <T> List<T> objects(String name, Function<DataReader, T> reader) {
    return list(name, item -> reader.apply(new DataReader(step, item)));
  }

  /** What the reader makes of each member of a section, given its name too. */
  <T> Map<String, T> named(String name, BiFunction<String, JsonValue, T> reader) {
    Map<String, T> map = new TreeMap<>();
    object(name).members().forEach((key, value) -> map.put(key, reader.apply(key, value)));
    return Collections.unmodifiableMap(map);
  }

  @Nullable JsonValue anyValue(String name) {
    return json().members().get(name);
  }

  @Nullable Instant time(String name) {
    return orNull(name, time -> Instant.parse(time.asText()));
  }

  /** The constant whose stored name, which its {@code toString} gives, the member holds. */
  <E extends Enum<E>> E choice(String name, Class<E> type) {
    for (E known : type.getEnumConstants()) {
      if (known.toString().equals(text(name))) {
        return known;
      }
    }
    throw EventCodec.tooNew("the " + name + " " + text(name));
  }

  Map<String, BigDecimal> amounts(String name) {
    return each(name, JsonValue::asNumber);
  }

  Charge charge(String name) {
    return new Charge(amounts(name), Set.copyOf(texts("estimated")));
  }

  @Nullable Charge charged() {
    return has("charged") ? charge("charged") : null;
  }

  Failure failure() {
    DataReader error = nested("error");
    return new Failure(new ErrorCode(error.text("code")), error.text("message"));
  }

  Ruling ruling() {
    return switch (choice("decision", Ruling.Decision.class)) {
      case ALLOW -> Ruling.ALLOWED;
      case ASK -> Ruling.ask(textOrEmpty("rule"), null);
      case DENY -> Ruling.deny(textOrEmpty("rule"));
    };
  }

  Actor actor() {
    return new Actor(text("actor"), textOrEmpty("reason"), texts("roles"));
  }

  @Nullable Actor anyActor() {
    return has("actor") ? actor() : null;
  }

  Outcome outcome() {
    Failure failure = has("output") ? null : failure();
    return new Outcome(
        anyValue("output"),
        failure,
        failure == null || has("told") ? textOrEmpty("told") : failure.message(),
        flag("simulated"),
        failure == null || flag("mayHaveChanged"),
        textOrEmpty("sameAs"));
  }

  @Nullable Outcome anyOutcome() {
    return has("output") || has("error") ? outcome() : null;
  }

  ProcessName process() {
    DataReader process = nested("process");
    return new ProcessName(
        process.get("pid").asLong(), process.get("since").asLong(), process.text("runtime"));
  }

  List<ArtifactValue> artifacts() {
    return objects("artifacts", DataReader::artifact);
  }

  private ArtifactValue artifact() {
    return new ArtifactValue(
        text("digest"), text("name"), get("size").asLong(), step, texts("parents"));
  }

  @Nullable PolicyValue ceiling() {
    return orNull("ceiling", ceiling -> PolicyValue.fromJson(ceiling.asObject()));
  }
}
