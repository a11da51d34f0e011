package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("interop")
class RunSearchTest {
  private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");
  private static final RunIndex ASKING = RunIndex.EMPTY.waitingFor(Wait.Kind.APPROVAL, NOON);
  private static final RunQuery INBOX = RunQuery.all().waitingFor(Wait.Kind.APPROVAL);

  @RegisterExtension final Databases database = new Databases();

  @Test
  void a_tally_that_is_held_delays_no_append_and_the_count_stays_true() throws Exception {
    try (Store store = PostgresStore.open(database.pool());
        Connection holder = database.pool().getConnection()) {
      Journal journal = store.journal();
      append(journal, "first", 1, ASKING);
      holder.setAutoCommit(false);
      new Sql(holder).execute("SELECT FROM writ_waiting FOR UPDATE");

      append(journal, "first", 2, RunIndex.EMPTY);
      assertThat(journal.count(INBOX)).isZero();
      IntStream.range(0, 200)
          .parallel()
          .forEach(
              i -> {
                append(journal, "r" + i, 1, ASKING);
                append(journal, "r" + i, 2, i % 4 == 0 ? ASKING : RunIndex.EMPTY);
              });
      holder.rollback();

      assertThat(journal.count(INBOX)).isEqualTo(50);
      assertThat(journal.find(INBOX)).hasSize(50);
    }
  }

  private static void append(Journal journal, String id, int sequence, RunIndex index) {
    journal.append(
        RunSummary.of(Tenant.DEFAULT, RunId.of(id), "pay", RunStatus.WAITING, NOON, NOON)
            .index(index),
        List.of(Entry.of(sequence, NOON, "noted", "", "body")));
  }
}
