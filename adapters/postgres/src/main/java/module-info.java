/** A store and a dispatcher on PostgreSQL, for runtimes on several machines. */
@SuppressWarnings("requires-automatic") // The scheduler has a stable name but no descriptor.
module dev.writ.postgres {
  requires transitive dev.writ;
  requires transitive java.sql;
  requires com.github.kagkarlsson.scheduler;

  exports dev.writ.postgres;
}
