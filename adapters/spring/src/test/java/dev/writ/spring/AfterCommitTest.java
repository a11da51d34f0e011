package dev.writ.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.RunId;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The host's database is not the store's, so requests wait in memory for the commit. */
class AfterCommitTest extends TransactionContract {
  @Override
  String store() {
    return "memory";
  }

  @Override
  DataSource dataSource() {
    return postgres.pool();
  }

  @Test
  void a_request_that_has_become_impossible_does_not_hold_back_the_next() {
    inTransaction(
        status -> {
          start("taken");
          start("next");
          CompletableFuture.runAsync(() -> writ.start(ECHO, RunId.of("taken"), "Hello.")).join();
        });

    assertRan("taken", "next");
    assertThat(paid).hasSize(1);
  }
}
