package dev.writ.core.replay;

import static dev.writ.core.replay.ReplayValue.MAX_LISTED;

import dev.writ.core.json.Change;
import dev.writ.replay.Difference;
import java.util.ArrayList;
import java.util.List;

/** What has changed since a recording and does not show when it is run again. */
final class Changes {

  private final List<Difference> refused = new ArrayList<>();
  private final List<String> warned = new ArrayList<>();

  /** Adds a change under which the recorded run could have gone another way. */
  void refuse(String step, Change change) {
    refused.add(DifferenceValue.replayed(step, change));
  }

  /** Adds a change that the recording does not test. */
  void warn(Change change) {
    warned.add(
        "Changed since the recording: %s was %s and is now %s."
            .formatted(change.path(), change.beforeExcerpt(), change.afterExcerpt()));
  }

  void add(Change change, boolean isRefused) {
    if (isRefused) {
      refuse("", change);
    } else {
      warn(change);
    }
  }

  void addTo(List<Difference> differences, List<String> warnings) {
    refused.stream().limit(MAX_LISTED).forEach(differences::add);
    warned.stream().limit(MAX_LISTED).forEach(warnings::add);
    int unlisted =
        Math.max(0, refused.size() - MAX_LISTED) + Math.max(0, warned.size() - MAX_LISTED);
    if (unlisted > 0) {
      warnings.add(unlisted + " more change(s) are not listed.");
    }
  }
}
