package dev.writ.cli;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import dev.writ.replay.Replay;
import dev.writ.server.internal.RunJson;
import java.util.List;
import java.util.Optional;

/** What a replay or a comparison found, as text and as JSON. */
final class ReplayView {
  private ReplayView() {}

  static Report of(Replay found, JsonObject about, String headline, String secondSide) {
    JsonObject json = RunJson.replay(about, found);
    Page page = new Page().line(headline);
    for (Difference difference : found.differences()) {
      page.section(
          difference.step().map(step -> "Step " + step).orElse("The run")
              + " differs at "
              + difference.path(),
          List.of(row("Recorded", difference.recorded()), row(secondSide, difference.replayed())));
    }
    page.section("Warnings", found.warnings().stream().map(List::of).toList());
    return new Report(found.verdict().isAcceptable() ? Exit.SUCCESS : Exit.FAILED, json, page);
  }

  private static List<String> row(String side, Optional<JsonValue> value) {
    return List.of(side, value.map(Page::value).orElse("nothing"));
  }
}
