package dev.writ.core.engine;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Store;
import dev.writ.spi.TurnResult;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;

/** Nodes on one store, whose turns the test gives by hand. */
abstract class ClusterFixture {
  static final RunId RUN = RunId.of("r1");
  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final Flow PAY_AND_SHIP =
      Flow.parse(
          """
      writ: 1
      name: order
      steps:
        - {id: pay, uses: pay, with: x}
        - {id: ship, needs: [pay], uses: ship, with: x}
      """);
  static final Flow SIDE_BY_SIDE =
      Flow.parse(
          """
      writ: 1
      name: order
      concurrency: 2
      steps:
        - {id: pay, uses: pay, with: x}
        - {id: ship, uses: ship, with: x}
      """);

  final Store store = Store.inMemory();
  Clock clock = Clock.systemUTC();
  final BlockingQueue<RunId> wakeUps = new LinkedBlockingQueue<>();
  final List<String> calls = new CopyOnWriteArrayList<>();
  final List<Peer> peers = new ArrayList<>();
  final ExecutorService threads = Executors.newCachedThreadPool();
  final CountDownLatch entered = new CountDownLatch(1);
  final CountDownLatch released = new CountDownLatch(1);

  final class Peer implements Dispatcher {
    final Writ writ;
    final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    final Duration sweep;
    Node node;
    volatile boolean deaf;

    Peer(Duration sweep, Component... tools) {
      this.sweep = sweep;
      writ =
          Writ.builder()
              .store(store)
              .dispatcher(this)
              .clock(clock)
              .register(tools)
              .listener(event -> heard.add(event.type()))
              .build();
      writ.awaitRecovery();
      peers.add(this);
    }

    Peer(Component... tools) {
      this(Duration.ofDays(1), tools);
    }

    TurnResult turn() {
      return node.takeTurn(Tenant.DEFAULT, RUN);
    }

    Future<TurnResult> turnInBackground() {
      return threads.submit(this::turn);
    }

    void awaitEvent(String type) throws InterruptedException {
      while (!heard.take().equals(type)) {
        // An earlier event.
      }
    }

    @Override
    public void start(Node started) {
      node = started;
    }

    @Override
    public void wake(Tenant tenant, RunId run) {
      if (deaf) {
        throw new IllegalStateException("The dispatcher is down");
      }
      wakeUps.add(run);
    }

    @Override
    public Duration sweepInterval() {
      return sweep;
    }

    @Override
    public void stop() {}

    @Override
    public void close() {}
  }

  @AfterEach
  void closePeers() {
    released.countDown();
    peers.forEach(peer -> peer.writ.close());
    threads.shutdownNow();
  }

  Tool<String> quick(String name, String node) {
    return Tool.once(name, String.class, input -> calls.add(name + " on " + node));
  }

  Tool<String> slow(EffectKind kind, String node) {
    return Tool.of(
        "pay",
        kind,
        String.class,
        (input, call) -> {
          entered.countDown();
          released.await();
          return calls.add("pay on " + node);
        });
  }

  static List<String> types(Run run) {
    return run.events().stream().map(Event::type).toList();
  }
}
