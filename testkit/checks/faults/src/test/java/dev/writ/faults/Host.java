package dev.writ.faults;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Retention;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Event;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * An application that opens a store, goes through one phase and closes it. It says what it begins
 * and ends and all that Writ acknowledges to it, a line at a time, for the {@link Oracle}.
 */
final class Host {
  private static final int WORKERS = 4;

  private final Site site;
  private final Orders orders;
  private final Consumer<String> say;
  private final AtomicInteger started = new AtomicInteger();
  private final CompletableFuture<Void> warm = new CompletableFuture<>();
  private volatile boolean stopping;

  /**
   * What to do.
   *
   * @param cycle makes the ids of its runs unique
   * @param runs the most that it starts
   * @param generation of the key that opens the store, or to which it is to be changed
   */
  record Orders(Phase phase, int cycle, int runs, int generation) {
    List<String> arguments(Site site) {
      return Stream.of(site.home(), phase, cycle, runs, generation).map(String::valueOf).toList();
    }
  }

  Host(Site site, Orders orders, Consumer<String> say) {
    this.site = site;
    this.orders = orders;
    this.say = say;
  }

  public static void main(String[] args) throws IOException, ClassNotFoundException {
    serveUntilKilled(args, UnaryOperator.identity());
  }

  static void serveUntilKilled(String[] args, UnaryOperator<Store> decorator)
      throws IOException, ClassNotFoundException {
    // No kill is to be spent on the loading of the native library.
    Class.forName("org.duckdb.DuckDBNative");
    Orders orders =
        new Orders(
            Phase.valueOf(args[1]),
            Integer.parseInt(args[2]),
            Integer.parseInt(args[3]),
            Integer.parseInt(args[4]));
    Runnable work =
        () -> {
          Watcher.watch(orders.phase(), Host::print);
          new Host(new Site(Path.of(args[0])), orders, Host::print).work(decorator);
          print("done");
        };
    new Thread(work).start();
    System.in.read(); // Ends only if the test's JVM has died.
    Runtime.getRuntime().halt(1);
  }

  /** One write to a pipe, so a kill leaves all of the line or none. */
  private static void print(String line) {
    try {
      new FileOutputStream(FileDescriptor.out)
          .write((line + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      Runtime.getRuntime().halt(1);
    }
  }

  void work(UnaryOperator<Store> decorator) {
    reporting(
        () -> {
          Phase usual = DuckDbStore.exists(site.store()) ? Phase.OPEN : Phase.CREATE;
          Phase opening = orders.phase() == Phase.MIGRATE ? Phase.MIGRATE : usual;
          say.accept("begin " + opening);
          try (Store raw = DuckDbStore.open(site.store())) {
            say.accept("end " + opening);
            work(decorator.apply(raw));
          }
        });
  }

  private void work(Store raw) {
    switch (orders.phase()) {
      case CREATE, OPEN, REPLAY, MIGRATE -> {}
      case ENCRYPT, ROTATE -> {
        during(orders.phase(), () -> Shop.rekey(raw, orders.generation()));
        say.accept("rekeyed " + orders.generation());
      }
      default -> serve(Shop.unlock(raw, orders.generation()));
    }
  }

  private void serve(Store store) {
    Shop shop = new Shop(site.ledger());
    Writ writ =
        shop.builder(store)
            .listener(this::acknowledge)
            .listener(Host::complain)
            .progressListener(progress -> say.accept("streamed " + progress.text()))
            .build();
    List<Thread> workers =
        Stream.generate(() -> new Thread(() -> takeOrders(writ, shop)))
            .limit(Math.min(WORKERS, orders.runs()))
            .toList();
    try {
      workers.forEach(Thread::start);
      warm.join();
      say.accept("begin " + Phase.RUNS);
      switch (orders.phase()) {
        case PURGE -> during(Phase.PURGE, () -> purge(store));
        case BACKUP -> during(Phase.BACKUP, () -> backUp(store));
        case DRAIN -> new Semaphore(0).acquireUninterruptibly(); // It comes in its own time.
        case CLOSE -> {}
        default -> join(workers);
      }
    } finally {
      stopping = true;
      join(workers);
      say.accept("end " + Phase.RUNS);
      during(Phase.CLOSE, writ::close);
    }
  }

  private void takeOrders(Writ writ, Shop shop) {
    reporting(
        () -> {
          for (int n = started.getAndIncrement();
              n < orders.runs() && !stopping;
              n = started.getAndIncrement()) {
            order(writ, shop, Shop.id(orders.cycle(), n));
            warm.complete(null);
          }
        });
    warm.complete(null);
  }

  private void order(Writ writ, Shop shop, RunId id) {
    try {
      List<Event> events = shop.order(writ, id).events();
      acknowledge(events.get(events.size() - 1));
    } catch (WritException e) {
      if (orders.phase() != Phase.PURGE || !e.code().equals(ErrorCode.PURGED)) {
        throw e;
      }
    }
  }

  private void acknowledge(Event event) {
    say.accept("heard " + event.run() + " " + Oracle.describe(event));
  }

  /** Writ logs little, so this has it log a tool's error. */
  private static void complain(Event event) {
    if (event.type().equals("step.failed")) {
      throw new IllegalStateException(event.data().toString());
    }
  }

  private void purge(Store store) {
    Admin.of(store)
        .tenant(Shop.BRIEF)
        .purge(Retention.wholeTenant())
        .runs()
        .forEach(run -> say.accept("purged " + run.id()));
  }

  private void backUp(Store store) {
    DuckDbStore.copy(store, site.backup()).damage().forEach(left -> say.accept("failed " + left));
    say.accept("copied");
  }

  private void during(Phase phase, Runnable work) {
    say.accept("begin " + phase);
    work.run();
    say.accept("end " + phase);
  }

  private void reporting(Runnable work) {
    try {
      work.run();
    } catch (WritException e) {
      say.accept("failed " + e.code() + ": " + e.getMessage().replace('\n', ' '));
    } catch (RuntimeException | Error e) {
      e.printStackTrace();
      say.accept("failed with no code: " + e);
    }
  }

  private static void join(List<Thread> threads) {
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
