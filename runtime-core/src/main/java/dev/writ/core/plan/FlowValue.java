package dev.writ.core.plan;

import dev.writ.core.document.Document;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A manifest that has not been compiled. Immutable. */
public final class FlowValue implements Flow {
  private final Document document;
  private final @Nullable Path folder;

  FlowValue(Document document, @Nullable Path folder) {
    this.document = document;
    this.folder = folder;
  }

  /** The absolute folder of the file, if the manifest came from one. */
  public Optional<Path> folder() {
    return Optional.ofNullable(folder);
  }

  Document document() {
    return document;
  }

  @Override
  public JsonValue toJson() {
    return document.value();
  }
}
