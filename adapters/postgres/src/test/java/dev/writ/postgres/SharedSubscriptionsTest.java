package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.Delivery;
import dev.writ.Subscriber;
import dev.writ.Subscription;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Subscriptions among nodes that share a database. */
@Tag("interop")
class SharedSubscriptionsTest {
  private static final Flow QUICK =
      Flow.parse("{writ: 1, name: f, steps: [{id: a, uses: value, with: x}]}");

  @RegisterExtension final Databases databases = new Databases();

  private final BlockingQueue<String> received = new LinkedBlockingQueue<>();
  private final Deque<Writ> opened = new ArrayDeque<>();

  @AfterEach
  void close() {
    opened.forEach(Writ::close);
  }

  private static Writ.Builder node(DataSource pool, Duration takeoverAfter) {
    return Writ.builder()
        .store(PostgresStore.open(pool))
        .dispatcher(PostgresDispatcher.builder(pool).takeoverAfter(takeoverAfter).build());
  }

  private Writ.Builder node() {
    return node(databases.pool(), Duration.ofSeconds(30));
  }

  private Writ open(Writ.Builder builder) {
    opened.push(builder.build());
    return opened.element();
  }

  private Writ serving(String name, String... types) {
    return open(
        node()
            .subscription(
                Subscription.of(
                    "mail",
                    List.of(types),
                    delivery -> received.add(name + " " + label(delivery)))));
  }

  private static String label(Delivery delivery) {
    return delivery.event().run() + " " + delivery.event().type();
  }

  private List<String> take(int count) throws InterruptedException {
    List<String> taken = new ArrayList<>();
    while (taken.size() < count) {
      taken.add(received.take());
    }
    return taken;
  }

  @Test
  void one_node_delivers_what_any_records_and_the_next_takes_over_without_a_repeat()
      throws InterruptedException {
    Writ web = open(node().autoResume(false));
    Writ first = serving("first", "run.started", "run.succeeded");
    Writ second = serving("second", "run.started", "run.succeeded");

    IntStream.range(0, 20).forEach(i -> web.start(QUICK, RunId.of("r" + i), Map.of()));

    List<String> taken = take(40);
    for (int i = 0; i < 20; i++) {
      assertThat(taken)
          .containsSubsequence("first r" + i + " run.started", "first r" + i + " run.succeeded");
    }
    assertThatThrownBy(() -> web.unsubscribe("mail", "olga", ""))
        .hasMessageContaining("live runtime");
    first.close();
    web.start(QUICK, RunId.of("late"), Map.of());
    assertThat(take(2)).containsExactly("second late run.started", "second late run.succeeded");
    second.close();
    assertThat(received).isEmpty();
    assertThat(web.subscriptions())
        .extracting(Subscription.Status::owed, Subscription.Status::isServed)
        .containsExactly(tuple(0L, false));
  }

  @Test
  void the_older_half_of_a_deploy_takes_no_type_from_the_newer() throws InterruptedException {
    Writ newer = serving("newer", "run.started", "run.succeeded");
    Writ older = serving("older", "run.succeeded");

    older.start(QUICK, RunId.of("r1"), Map.of());

    assertThat(take(2)).containsExactly("newer r1 run.started", "newer r1 run.succeeded");
    newer.close();
    older.start(QUICK, RunId.of("r2"), Map.of());
    assertThat(received.take()).isEqualTo("older r2 run.succeeded");
  }

  @Test
  void what_a_killed_node_was_delivering_comes_again_under_the_same_id() throws Exception {
    Process doomed =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Doomed.class.getName(),
                databases.pool().getJdbcUrl())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String interrupted;
    try {
      interrupted = doomed.inputReader().readLine();
    } finally {
      doomed.destroyForcibly().waitFor();
    }
    assertThat(interrupted).endsWith("r1 run.started");

    open(
        node(databases.pool(), Duration.ofSeconds(6))
            .subscription(
                Subscription.of(
                    "mail",
                    Doomed.TYPES,
                    delivery -> received.add(delivery.id() + " " + label(delivery)))));

    assertThat(received.take()).isEqualTo(interrupted);
    assertThat(received.take()).endsWith("r1 run.succeeded");
  }

  /** A node whose subscriber says what it was given, and never returns. */
  static final class Doomed {
    static final List<String> TYPES = List.of("run.started", "run.succeeded");

    private Doomed() {}

    public static void main(String[] args) throws IOException {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(args[0]);
      Subscriber hanging =
          delivery -> {
            delivery.run().await();
            System.out.println(delivery.id() + " " + label(delivery));
            new CountDownLatch(1).await();
          };
      node(pool, Duration.ofSeconds(6))
          .subscription(Subscription.of("mail", TYPES, hanging))
          .build()
          .start(QUICK, RunId.of("r1"), Map.of());
      System.in.read(); // Ends only if the test's JVM has died.
      Runtime.getRuntime().halt(1);
    }
  }
}
