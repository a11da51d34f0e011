package dev.writ.core.replay;

import dev.writ.core.json.Change;
import dev.writ.replay.Difference;
import java.util.ArrayList;
import java.util.List;

/** What has changed since a recording and does not show when it is run again. */
final class Changes {
  private static final int MAX_LISTED = 100;

  private final List<Difference> refused = new ArrayList<>();
  private final List<Change> named = new ArrayList<>();

  /** Adds a change under which the recorded run could have gone another way. */
  void refuse(String step, Change change) {
    refused.add(new DifferenceValue(step, change, "replayed"));
  }

  /** Adds a change that the recording does not test. */
  void name(Change change) {
    named.add(change);
  }

  void addTo(List<Difference> differences, List<String> warnings) {
    refused.stream().limit(MAX_LISTED).forEach(differences::add);
    named.stream()
        .limit(MAX_LISTED)
        .map(
            change ->
                "Changed since the recording: %s was %s and is now %s."
                    .formatted(change.path(), change.beforeExcerpt(), change.afterExcerpt()))
        .forEach(warnings::add);
    int unlisted =
        Math.max(0, refused.size() - MAX_LISTED) + Math.max(0, named.size() - MAX_LISTED);
    if (unlisted > 0) {
      warnings.add(unlisted + " more change(s) are not listed.");
    }
  }
}
