package dev.writ.postgres;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.spi.Nodes;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.Collectors;

/** A row for each runtime, with the end of its lease on the database's clock. */
final class PostgresNodes implements Nodes {
  private final Database database;
  private final DatabaseClock clock;

  PostgresNodes(Database database) {
    this.database = database;
    this.clock = new DatabaseClock(database);
  }

  @Override
  public void renew(String node, Duration lease, JsonObject description) {
    clock.adjust();
    database.use(
        "renew a node's lease in",
        sql ->
            sql.update(
                """
          WITH gone AS (DELETE FROM writ_nodes WHERE name IN (
            SELECT name FROM writ_nodes WHERE expires < now() - interval '1 day' AND name <> ? FOR UPDATE SKIP LOCKED))
          INSERT INTO writ_nodes VALUES (?, clock_timestamp() + ? * interval '1 millisecond', ?)
          ON CONFLICT (name) DO UPDATE SET expires = excluded.expires, description = excluded.description""",
                node,
                node,
                lease.toMillis(),
                description.toString()));
  }

  @Override
  public void leave(String node) {
    database.use(
        "end a node's lease in", sql -> sql.update("DELETE FROM writ_nodes WHERE name = ?", node));
  }

  @Override
  public Map<String, JsonObject> live() {
    return database
        .use(
            "list the nodes of",
            sql ->
                sql.query(
                    "SELECT name, description FROM writ_nodes WHERE expires > clock_timestamp()",
                    row -> Map.entry(row.getString(1), Json.parse(row.getString(2)).asObject())))
        .stream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public Clock clock() {
    return clock.withZone(ZoneOffset.UTC);
  }
}
