package dev.writ.admin;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.run.RunSummary;
import java.util.List;
import java.util.Map;

/** What a purge removed, or would. */
@ImplementedByWrit
public interface Purge {
  /** The runs, oldest first. */
  List<RunSummary> runs();

  /** The runs that were selected but must stay, each with the reason. */
  Map<RunSummary, String> kept();

  /** The artifacts that only the removed runs named. */
  Collected collected();
}
