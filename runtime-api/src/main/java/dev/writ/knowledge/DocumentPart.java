package dev.writ.knowledge;

import static java.util.Objects.requireNonNull;

import dev.writ.json.JsonObject;

/**
 * One page, slide or sheet of a document, or the whole of a document that has none.
 *
 * @param text may be empty, as for a page that is only a picture
 * @param place where the text is, such as {@code {page: 3}} or {@code {sheet: "Costs"}}, or an
 *     empty object. Evidence from this part has these members under {@code about}.
 */
public record DocumentPart(String text, JsonObject place) {
  /** Refuses null. */
  public DocumentPart {
    requireNonNull(text, "text");
    requireNonNull(place, "place");
  }
}
