package dev.writ.documents;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import org.apache.tika.mime.MediaType;

/** How a format is divided, and which {@code div} of Tika's output begins each part. */
enum Layout {
  WHOLE,
  PAGES,
  SLIDES,
  SHEETS;

  static Layout of(MediaType type) {
    String name = type.getSubtype();
    if (name.equals("pdf")) {
      return PAGES;
    } else if (name.contains("powerpoint") || name.contains("presentationml")) {
      return SLIDES;
    }
    return name.contains("excel") || name.contains("spreadsheetml") ? SHEETS : WHOLE;
  }

  boolean beginsAt(String divClass) {
    return switch (this) {
      case WHOLE -> false;
      case PAGES -> divClass.equals("page");
      case SLIDES -> divClass.equals("slide-content");
      // Tika calls a sheet of the old format a page.
      case SHEETS -> divClass.equals("sheet") || divClass.equals("page");
    };
  }

  JsonObject place(int number, String sheetName) {
    return switch (this) {
      case WHOLE -> JsonObject.EMPTY;
      case PAGES -> Json.object().with("page", number);
      case SLIDES -> Json.object().with("slide", number);
      case SHEETS -> Json.object().with("sheet", sheetName);
    };
  }
}
