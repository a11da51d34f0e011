package dev.writ.faults;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.postgres.PostgresDispatcher;
import dev.writ.postgres.PostgresStore;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** A node of a cluster whose refunds are under a sum, a count and a rate. */
final class RefundNode implements AutoCloseable {
  static final int DAILY = 500;
  static final int PER_SECOND = 40;
  static final Policy LIMITS =
      Policy.parse(
          """
          limits:
            - {name: daily, tool: refund, sum: input.euros, per: context.customer, within: 24h, max: %s}
            - {name: once, tool: refund, per: input.order, max: 1}
            - {name: rate, tool: refund, within: 1s, max: %s, over: wait}
          """
              .formatted(DAILY, PER_SECOND));
  static final Flow REFUND =
      Flow.parse(
          """
          writ: 1
          name: refund
          inputs: {order: {type: string}, euros: {type: integer}}
          steps: [{id: refund, uses: refund, with: "${{ inputs }}"}]
          """);

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final Store store;
  final Writ writ;
  private final HikariDataSource pool = new HikariDataSource();

  record Refund(String order, int euros) {}

  RefundNode(String database, String bank, boolean executes) {
    Tool<Refund> refund =
        Tool.once(
            "refund",
            Refund.class,
            (given, call) ->
                CLIENT
                    .send(
                        HttpRequest.newBuilder(URI.create(bank + "/bank"))
                            .POST(
                                HttpRequest.BodyPublishers.ofString(
                                    "refund " + call.run() + " " + ProcessHandle.current().pid()))
                            .build(),
                        HttpResponse.BodyHandlers.ofString())
                    .body());
    pool.setJdbcUrl(database);
    store = PostgresStore.open(pool);
    writ =
        Writ.builder()
            .store(store)
            .register(refund)
            .policy(LIMITS)
            .autoResume(executes)
            .dispatcher(
                PostgresDispatcher.builder(pool)
                    .takeoverAfter(Duration.ofSeconds(Campaign.size("takeover", 5, 30)))
                    .build())
            .build();
  }

  @Override
  public void close() {
    writ.close();
    pool.close();
  }

  /** Works until its standard input ends. */
  public static void main(String[] args) throws IOException {
    try (RefundNode node = new RefundNode(args[0], args[1], true)) {
      System.out.println("ready");
      System.in.transferTo(OutputStream.nullOutputStream());
      node.writ.awaitRecovery();
    }
  }
}
