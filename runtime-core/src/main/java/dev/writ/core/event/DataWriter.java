package dev.writ.core.event;

import dev.writ.core.json.Lists;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.Failure;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Writes the members of an event's data, as {@link DataReader} reads them. */
final class DataWriter implements Json.Convertible {
  private static final int MAX_MESSAGE = 8000;

  private final Map<String, JsonValue> members = new HashMap<>();

  /** Leaves out only null. */
  DataWriter put(String name, @Nullable Object value) {
    if (value != null) {
      members.put(name, Json.from(value));
    }
    return this;
  }

  /** Leaves out what is empty or false too. */
  DataWriter some(String name, @Nullable Object value) {
    boolean nothing =
        "".equals(value)
            || Boolean.FALSE.equals(value)
            || JsonObject.EMPTY.equals(value)
            || (value instanceof Collection<?> items && items.isEmpty())
            || (value instanceof Map<?, ?> map && map.isEmpty());
    return nothing ? this : put(name, value);
  }

  /** Writes an enum's constant or a time as its text. */
  DataWriter text(String name, @Nullable Object value) {
    return put(name, value == null ? null : value.toString());
  }

  /** Text for people, which is cut where it is too long. */
  DataWriter message(String name, String text) {
    return put(
        name,
        text.length() <= MAX_MESSAGE
            ? text
            : text.substring(0, text.offsetByCodePoints(MAX_MESSAGE + 1, -1)) + "…");
  }

  DataWriter charge(String name, @Nullable Charge charge) {
    return charge == null
        ? this
        : put(name, charge.amounts())
            .some("estimated", List.copyOf(new TreeSet<>(charge.estimated())));
  }

  DataWriter failure(@Nullable Failure why) {
    return why == null
        ? this
        : put(
            "error",
            new DataWriter().put("code", why.code().code()).message("message", why.message()));
  }

  DataWriter actor(@Nullable Actor by) {
    return by == null
        ? this
        : put("actor", by.name()).some("reason", by.reason()).some("roles", by.roles());
  }

  DataWriter outcome(@Nullable Outcome outcome) {
    if (outcome == null) {
      return this;
    } else if (outcome.failure() != null && !outcome.told().equals(outcome.failure().message())) {
      message("told", outcome.told());
    }
    return put("output", outcome.output())
        .failure(outcome.failure())
        .some("simulated", outcome.simulated())
        .some("sameAs", outcome.sameAs());
  }

  DataWriter process(@Nullable ProcessName name) {
    return name == null
        ? this
        : put(
            "process",
            new DataWriter()
                .put("pid", name.pid())
                .put("since", name.since())
                .put("runtime", name.runtime()));
  }

  DataWriter artifacts(List<ArtifactValue> artifacts) {
    return some("artifacts", Lists.map(artifacts, DataWriter::artifact));
  }

  private static DataWriter artifact(ArtifactValue artifact) {
    return new DataWriter()
        .put("digest", artifact.digest())
        .put("name", artifact.name())
        .put("size", artifact.size())
        .put("parents", artifact.parents());
  }

  DataWriter ceiling(@Nullable PolicyValue ceiling) {
    return put("ceiling", ceiling == null ? null : ceiling.toJson());
  }

  @Override
  public JsonObject toJson() {
    return JsonObject.of(members);
  }
}
