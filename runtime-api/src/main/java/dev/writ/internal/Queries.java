package dev.writ.internal;

import dev.writ.run.RunQuery;

/** Not API. What a query and the core both need to know about it. */
public final class Queries {
  private Queries() {}

  /** Whether only runs with an index can match. */
  public static boolean usesIndex(RunQuery query) {
    return query.dueBy().isPresent()
        || !query.waitingFor().isEmpty()
        || query.parent().isPresent()
        || !query.context().isEmpty()
        || query.needing().isPresent()
        || query.role().isPresent()
        || query.isSessions()
        || query.blockedBy().isPresent()
        || query.isRestored();
  }
}
