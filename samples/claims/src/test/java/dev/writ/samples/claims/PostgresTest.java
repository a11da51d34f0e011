package dev.writ.samples.claims;

import static dev.writ.samples.claims.Client.payouts;
import static dev.writ.samples.claims.Client.receipt;
import static dev.writ.samples.claims.Client.waitIn;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.writ.testkit.PostgresServer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** The same application as two nodes, which only its settings make it. */
@Tag("interop")
class PostgresTest {
  @TempDir Path folder;

  @Test
  void two_nodes_share_chats_approvals_limits_and_transactions() throws Exception {
    try (PostgresServer postgres = PostgresServer.start()) {
      String[] settings =
          Client.settings(
              folder,
              "--writ.store=postgres",
              "--spring.datasource.url=" + postgres.newDatabase(),
              "--logging.level.dev.writ.samples=info");
      try (var first = SpringApplication.run(ClaimsApplication.class, settings);
          var second = SpringApplication.run(ClaimsApplication.class, settings)) {
        BlockingQueue<String> mails = loggedMails();
        byte[] receipt = receipt("A-1", 900, "");
        assertThat(Client.of(first, "ana").claim("1", receipt)).isEqualTo("waiting");
        assertThat(Client.of(second, "ana").claim("1", receipt)).isEqualTo("waiting");

        String wait = waitIn(mails.take());
        Client.of(first, "sue").decide("approve", wait);
        Client.of(second, "sam").decide("approve", wait);
        assertThat(Client.of(first, "ana").chat()).containsExactly("Your claim is paid.");
        assertThat(Client.of(second, "ana").claim("2", receipt("A-2", 101, "")))
            .contains("1,000 euros a day");
        assertThat(payouts(second, "ana")).containsExactly("900.00 to DE00100000000001");

        assertThat(Client.of(first, "ben").send("1", "This is mine.", receipt)).isEqualTo(409);
        assertThat(Client.of(second, "ben").chat()).isEmpty();
        assertThat(mails).isEmpty();
        assertThat(folder).isEmptyDirectory();
      }
    }
  }

  @Test
  void nodes_that_start_together_create_the_tables_in_turn() throws Exception {
    ExecutorService nodes = Executors.newCachedThreadPool();
    try (PostgresServer postgres = PostgresServer.start()) {
      var database = new DriverManagerDataSource(postgres.newDatabase());
      var scripts =
          new ResourceDatabasePopulator(
              new ClassPathResource("schema-postgres.sql"), new ClassPathResource("schema.sql"));
      Callable<Object> start = Executors.callable(() -> scripts.execute(database));
      for (Future<Object> started : nodes.invokeAll(Collections.nCopies(8, start))) {
        started.get();
      }
      assertThat(JdbcClient.create(database).sql("SELECT * FROM payout").query().listOfRows())
          .isEmpty();
    } finally {
      nodes.shutdown();
    }
  }

  private static BlockingQueue<String> loggedMails() {
    BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    AppenderBase<ILoggingEvent> appender =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent event) {
            lines.add(event.getFormattedMessage());
          }
        };
    appender.start();
    ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(ApprovalMail.class))
        .addAppender(appender);
    return lines;
  }
}
