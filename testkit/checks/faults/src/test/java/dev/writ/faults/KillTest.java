package dev.writ.faults;

import static dev.writ.faults.Phase.BACKUP;
import static dev.writ.faults.Phase.CLOSE;
import static dev.writ.faults.Phase.CREATE;
import static dev.writ.faults.Phase.DRAIN;
import static dev.writ.faults.Phase.ENCRYPT;
import static dev.writ.faults.Phase.MIGRATE;
import static dev.writ.faults.Phase.OPEN;
import static dev.writ.faults.Phase.PURGE;
import static dev.writ.faults.Phase.REPLAY;
import static dev.writ.faults.Phase.ROTATE;
import static dev.writ.faults.Phase.RUNS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.spi.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class KillTest {
  /** What follows a kill under load meets a store that has something to recover. */
  private static final List<List<Phase>> BLOCKS =
      List.of(
          List.of(DRAIN, REPLAY),
          List.of(PURGE, MIGRATE),
          List.of(BACKUP),
          List.of(CLOSE),
          List.of(ENCRYPT, ROTATE));

  private static final int RUNS_PER_HOST = 12;

  private final SplittableRandom random = Campaign.random();

  /** How long each phase takes on this machine, as far as is known. */
  private final Map<Phase, Duration> lengths = new EnumMap<>(Phase.class);

  private final Map<Phase, Integer> aimed = new EnumMap<>(Phase.class);
  private final Map<Phase, Integer> inside = new EnumMap<>(Phase.class);
  private int kills;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  @Tag("slow")
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void no_kill_loses_what_was_acknowledged_repeats_a_write_or_keeps_the_store_shut()
      throws Exception {
    int wanted = Campaign.size("kills", 11, 1000);
    long began = System.nanoTime();
    long acknowledgements = 0;
    long payments = 0;
    for (int stores = 1; kills < wanted; stores++) {
      Site site = new Site(Files.createDirectory(folder.resolve("site-" + stores)));
      Oracle oracle = new Oracle(site);
      for (Phase phase : life().stream().limit(wanted - kills).toList()) {
        if (phase == ROTATE) {
          oracle.finishRekeying();
        } else if (phase == MIGRATE) {
          site.takeBackToFormat1();
        }
        Host.Orders orders = oracle.orders(phase, ++kills, RUNS_PER_HOST);
        String where = "seed %d, kill %d, %s, %s".formatted(Campaign.SEED, kills, orders, site);
        kill(Host.class, site, orders, oracle);
        oracle.interrupted().forEach(hit -> inside.merge(hit, 1, Integer::sum));
        assertThat(oracle.failures()).as(where).isEmpty();

        assertThat(oracle.inspect()).as(where).isEmpty();
      }
      payments += site.ledger().payments().size();
      acknowledgements += oracle.acknowledgements();
      assertThat(oracle.settle()).as("seed %d, the end of %s", Campaign.SEED, site).isEmpty();

      Site.delete(site.home());
      Campaign.report(
          "%d kills in %d s on %d stores: %d acknowledgements, %d payments, aimed at %s, inside %s",
          kills,
          Duration.ofNanos(System.nanoTime() - began).toSeconds(),
          stores,
          acknowledgements,
          payments,
          aimed,
          inside);
    }
    assertThat(payments).isPositive();
    aimed.forEach(
        (phase, shots) ->
            assertThat(inside.getOrDefault(phase, 0))
                .as("kills inside %s", phase)
                .isGreaterThanOrEqualTo(shots / 5));
  }

  @Test
  void the_oracle_catches_a_store_that_acknowledges_what_it_does_not_keep() throws Exception {
    Site site = new Site(folder);
    Oracle oracle = new Oracle(site);

    kill(Forgetful.class, site, oracle.orders(RUNS, 1, 1), oracle);

    assertThat(oracle.inspect())
        .anyMatch(finding -> finding.startsWith("lost: "))
        .contains("no intent: kept-1-0 c");
    assertThat(oracle.settle())
        .anyMatch(finding -> finding.startsWith("ended badly: kept-1-0"))
        .contains("repeated: kept-1-0 c");
  }

  /** The phases in which one store's hosts are killed. */
  private List<Phase> life() {
    List<List<Phase>> blocks = new ArrayList<>(BLOCKS);
    Collections.shuffle(blocks, new Random(random.nextLong()));
    blocks.add(0, List.of(CREATE, RUNS, OPEN));
    return blocks.stream().flatMap(List::stream).toList();
  }

  /** Kills at a seeded fraction of the phase's length, or at its end if that comes first. */
  private void kill(Class<?> main, Site site, Host.Orders orders, Oracle oracle) throws Exception {
    Phase phase = orders.phase();
    aimed.merge(phase, 1, Integer::sum);
    Duration length = lengths.getOrDefault(phase, Duration.ofMillis(300));
    Duration delay = length.multipliedBy(random.nextInt(1000)).dividedBy(1000);
    try (Child child =
        new Child(Jvm.get().java(main, orders.arguments(site)), site, oracle::hear)) {
      if (!child.says("begin " + phase)) {
        throw new AssertionError(orders + " never began: " + oracle.failures() + ", " + site);
      }
      long began = System.nanoTime();
      boolean ended = child.says("end " + phase, delay);
      Duration took = Duration.ofNanos(System.nanoTime() - began);
      child.kill();
      lengths.put(phase, ended ? took : length.multipliedBy(11).dividedBy(10));
    }
  }

  /** A host whose store drops, in silence, all that a run appends from the last payment on. */
  static final class Forgetful {
    private static volatile boolean forgetting;

    private Forgetful() {}

    public static void main(String[] args) throws IOException, ClassNotFoundException {
      Faulty fault =
          (method, arguments, real) -> {
            if (!method.equals("append")) {
              return real.call();
            }
            forgetting |=
                ((List<?>) arguments[1]).stream().anyMatch(e -> ((Entry) e).step().equals("c"));
            return forgetting ? null : real.call();
          };
      Host.serveUntilKilled(args, fault::decorate);
    }
  }
}
