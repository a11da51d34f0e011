package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.json.JsonObject;
import java.util.List;

/** The manifest's {@code replay}: how far another run may differ from this one. */
public final class Tolerances {
  private Tolerances() {}

  /** Checks the section, and gives its normal form. */
  static JsonObject read(Field replay) {
    replay.allow(List.of());
    return JsonObject.EMPTY;
  }
}
