package dev.writ.core.state;

import dev.writ.core.event.RunSetup;
import dev.writ.core.event.SessionPart;
import dev.writ.internal.Digests;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The artifacts that a run's tools and models may read: those that its calls stored, and those that
 * it was given. A tenant's artifacts belong to many customers, so a digest that a model or a tool's
 * result merely names opens nothing.
 */
final class ReadableArtifacts {
  /** Calls read it on their own threads. */
  private final Set<String> digests = Collections.synchronizedSet(new TreeSet<>());

  ReadableArtifacts(RunSetup setup) {
    given(setup.given());
    // A prompt is anybody's text.
    setup.given().with(SessionPart.PROMPT, null).members().values().forEach(this::addIfDigest);
    SessionPart part = setup.lineage().session();
    if (part != null) {
      Optional.ofNullable(part.conversation()).ifPresent(this::given);
      part.kept().forEach(mail -> given(mail.value()));
      part.said().forEach(this::given);
    }
  }

  void add(String digest) {
    digests.add(digest);
  }

  /** Adds each member named {@code artifact} of a value that comes from the host. */
  void given(JsonValue value) {
    if (value instanceof JsonArray list) {
      list.items().forEach(this::given);
    } else if (value instanceof JsonObject object) {
      object.find("artifact").ifPresent(this::addIfDigest);
      object.members().values().forEach(this::given);
    }
  }

  private void addIfDigest(JsonValue value) {
    if (value instanceof JsonString text && Digests.PATTERN.matcher(text.value()).matches()) {
      add(text.value());
    }
  }

  Set<String> digests() {
    return Collections.unmodifiableSet(digests);
  }
}
