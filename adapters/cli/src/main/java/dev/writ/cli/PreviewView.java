package dev.writ.cli;

import dev.writ.Derivation;
import dev.writ.Preview;
import dev.writ.json.JsonObject;
import dev.writ.server.internal.PlanJson;
import java.util.List;

/** What a derivation would do, as text and as JSON. */
final class PreviewView {
  private PreviewView() {}

  static Report of(Derivation request, Preview preview) {
    JsonObject json = PlanJson.preview(request, preview);
    Page text =
        new Page()
            .line(
                "Plan to %s run %s%s. Nothing was run or changed."
                    .formatted(
                        request.kind(), request.source(), preview.isBlocked() ? ": blocked" : ""))
            .section("Steps", preview.items().stream().map(PreviewView::row).toList());
    return new Report(preview.isBlocked() ? Exit.WAITING : Exit.SUCCESS, json, text);
  }

  private static List<String> row(Preview.Item item) {
    return List.of(item.step().orElse("(the run)"), item.action().toString(), item.reason());
  }
}
