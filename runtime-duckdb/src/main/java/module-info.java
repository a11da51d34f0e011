/** The reference store. {@link dev.writ.duckdb.DuckDbStore} is all of its API. */
@SuppressWarnings("requires-automatic") // The driver has a stable name but no descriptor.
module dev.writ.duckdb {
  requires transitive dev.writ;
  requires duckdb.jdbc;
  requires java.sql;
  requires org.slf4j;

  exports dev.writ.duckdb;
}
