/**
 * The reference store. Its API is {@link dev.writ.duckdb.DuckDbStore} and {@link
 * dev.writ.duckdb.SqlAudit}.
 */
@SuppressWarnings("requires-automatic") // The driver has a stable name but no descriptor.
module dev.writ.duckdb {
  requires transitive dev.writ;
  requires com.github.benmanes.caffeine;
  requires duckdb.jdbc;
  requires java.sql;
  requires org.slf4j;

  exports dev.writ.duckdb;
}
