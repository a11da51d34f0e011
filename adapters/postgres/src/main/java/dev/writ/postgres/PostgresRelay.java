package dev.writ.postgres;

import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Streamed text in an unlogged table, so that writing it costs no sync and it reaches neither the
 * write-ahead log nor a standby. Each method is one statement, however many runs it is about.
 */
record PostgresRelay(Database database) implements Relay {
  /** Reading the keyring locks its table until the commit, and setting it waits for that. */
  private static final String ADD =
      """
      INSERT INTO writ_text SELECT p.*, clock_timestamp()
      FROM unnest(?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::text[]) AS p (tenant, id, intent, start, body)
      WHERE (SELECT purged FROM writ_runs r WHERE r.tenant = p.tenant AND r.id = p.id) IS NOT TRUE
        AND NOT EXISTS (SELECT FROM writ_keyring WHERE NOT starts_with(body, mark))""";

  /** OFFSET 0 keeps the planner to one range of the index for each intent. */
  private static final String READ =
      """
      SELECT n, t.start, t.body
      FROM unnest(?::text[], ?::text[], ?::bigint[], ?::bigint[]) WITH ORDINALITY AS w (tenant, id, intent, start, n),
        LATERAL (
          SELECT start, body FROM writ_text
          WHERE tenant = w.tenant AND id = w.id AND intent = w.intent AND start >= w.start OFFSET 0) t
      ORDER BY t.start""";

  /** Nodes expire text at the same time, and none waits for the rows that another has. */
  private static final String EXPIRE =
      """
      DELETE FROM writ_text WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM writ_text WHERE added <= now() - ? * interval '1 millisecond' FOR UPDATE SKIP LOCKED))""";

  @Override
  public void add(List<Piece> pieces) {
    database.use(
        "add streamed text to",
        sql ->
            sql.update(
                ADD,
                Sql.column(pieces, piece -> piece.intent().tenant()),
                Sql.column(pieces, piece -> piece.intent().run()),
                Sql.column(pieces, piece -> piece.intent().sequence()),
                Sql.column(pieces, Piece::offset),
                Sql.column(pieces, Piece::body)));
  }

  @Override
  public List<Piece> read(Map<Position, Long> offsets) {
    List<Position> intents = List.copyOf(offsets.keySet());
    return database.use(
        "read streamed text from",
        sql ->
            sql.query(
                READ,
                row -> new Piece(intents.get(row.getInt(1) - 1), row.getLong(2), row.getString(3)),
                Sql.column(intents, Position::tenant),
                Sql.column(intents, Position::run),
                Sql.column(intents, Position::sequence),
                Sql.column(intents, offsets::get)));
  }

  @Override
  public void expire(Duration age) {
    database.use("remove streamed text from", sql -> sql.update(EXPIRE, age.toMillis()));
  }
}
