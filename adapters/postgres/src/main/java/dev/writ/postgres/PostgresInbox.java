package dev.writ.postgres;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Inbox;
import dev.writ.spi.Journal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The table of requests. Adding one inserts a row and locks none, so it holds up no run. */
record PostgresInbox(Database database, Journal journal) implements Inbox {
  private static final int CLAIMED_AT_ONCE = 1000;
  private static final String COLUMNS = "number, tenant, id, body";

  @Override
  public void add(Tenant tenant, RunId run, String body) {
    int added =
        database.use(
            "add a request to",
            sql ->
                sql.update(
                    """
        INSERT INTO writ_inbox (tenant, id, body) SELECT * FROM (VALUES (?, ?, ?)) AS given (tenant, id, body)
        WHERE NOT EXISTS (SELECT FROM writ_keyring WHERE NOT starts_with(body, mark)) AND\s"""
                        + JournalWrites.NOT_MOVED,
                    tenant.name(),
                    run.value(),
                    body));
    if (added == 0) {
      journal.storeStatus().admit();
      journal
          .keyring()
          .ifPresent(keys -> keys.admit(List.of(Entry.of(1, Instant.EPOCH, "", "", body))));
      throw new WritException(
          ErrorCode.STORE_CONFLICT, "The store has just been moved or given new keys. Try again.");
    }
  }

  @Override
  public List<Item> of(Tenant tenant, RunId run) {
    return database.use(
        "read the inbox of",
        sql ->
            sql.query(
                "SELECT "
                    + COLUMNS
                    + " FROM writ_inbox WHERE tenant = ? AND id = ? AND refused IS NULL ORDER BY number",
                PostgresInbox::item,
                tenant.name(),
                run.value()));
  }

  @Override
  public List<Item> claim(Duration time) {
    return database.use(
        "read the inbox of",
        sql ->
            sql.query(
                """
        UPDATE writ_inbox SET claimed_until = clock_timestamp() + ? * interval '1 millisecond'
        WHERE number IN (
          SELECT number FROM writ_inbox WHERE refused IS NULL AND claimed_until < clock_timestamp()
          ORDER BY claimed_until, number LIMIT ? FOR UPDATE SKIP LOCKED)
        RETURNING\s"""
                    + COLUMNS,
                PostgresInbox::item,
                time.toMillis(),
                CLAIMED_AT_ONCE));
  }

  private static Item item(ResultSet row) throws SQLException {
    return new Item(
        row.getLong(1), Tenant.of(row.getString(2)), RunId.of(row.getString(3)), row.getString(4));
  }

  @Override
  public void remove(Item item) {
    database.use(
        "change the inbox of",
        sql -> sql.update("DELETE FROM writ_inbox WHERE number = ?", item.number()));
  }

  @Override
  public void refuse(Item item, String why) {
    database.use(
        "change the inbox of",
        sql ->
            sql.update("UPDATE writ_inbox SET refused = ? WHERE number = ?", why, item.number()));
  }

  @Override
  public boolean isEmpty() {
    return database.use(
        "read the inbox of",
        sql -> sql.text("SELECT id FROM writ_inbox WHERE refused IS NULL LIMIT 1").isEmpty());
  }
}
