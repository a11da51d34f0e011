package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(value = 1, unit = TimeUnit.HOURS)
class DiskTest {
  private static final List<Phase> CHORES =
      List.of(Phase.RUNS, Phase.PURGE, Phase.BACKUP, Phase.ENCRYPT);

  private final SplittableRandom random = Campaign.random();

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void a_host_whose_files_cannot_grow_stops_clearly_and_its_runs_resume() throws Exception {
    int trials = Campaign.size("limits", 1, 5);
    for (int trial = 0; trial < trials; trial++) {
      Site site = site("limit-" + trial);
      Oracle oracle = new Oracle(site);
      work(site, oracle, oracle.orders(Phase.CREATE, 0, 0));
      int blocks = random.nextInt(100, 300);
      ProcessBuilder child = child(site, oracle.orders(Phase.RUNS, 1, 1000));
      child.command().addAll(0, List.of("sh", "-c", "ulimit -f " + blocks + "; exec \"$@\"", "sh"));

      killWhenDone(child, site, oracle);

      String where = "seed %d, %d blocks, %s".formatted(Campaign.SEED, blocks, site);
      assertThat(assertClear(oracle.failures(), "File too large", where)).as(where).isTrue();
      assertThat(site.ledger().payments()).as(where).isNotEmpty();
      assertRecovers(oracle, where);
    }
    Campaign.report("%d hosts met a limit on the size of files", trials);
  }

  /** Mounting takes root. */
  @Test
  @Tag("interop")
  void a_full_disk_stops_runs_and_chores_clearly_and_loses_nothing() throws Exception {
    int trials = Campaign.size("disks", CHORES.size(), 24);
    Map<Phase, Integer> struck = new TreeMap<>();
    for (int trial = 0; trial < trials; trial++) {
      Site site = site("full-" + trial);
      run("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", site.disk().toString());
      try {
        Phase phase = CHORES.get(trial % CHORES.size());
        if (workOnFullDisk(site, phase, 4096L * random.nextInt(20, 100))) {
          struck.merge(phase, 1, Integer::sum);
        }
      } finally {
        run("umount", "--lazy", site.disk().toString());
      }
    }
    Campaign.report("%d nearly full disks, which stopped %s", trials, struck);
    assertThat(struck).containsOnlyKeys(CHORES);
  }

  private boolean workOnFullDisk(Site site, Phase phase, long free) throws IOException {
    Oracle oracle = new Oracle(site);
    work(site, oracle, oracle.orders(Phase.RUNS, 0, 6));
    assertThat(oracle.failures()).isEmpty();
    Path ballast = site.disk().resolve("ballast");
    Files.write(ballast, new byte[(int) (Files.getFileStore(site.disk()).getUsableSpace() - free)]);

    work(site, oracle, oracle.orders(phase, 1, phase == Phase.RUNS ? 1000 : 2));

    Files.delete(ballast);
    assertThat(site.disk()).isDirectoryNotContaining("glob:**.writ-partial");
    String where = "seed %d, %s with %d bytes free".formatted(Campaign.SEED, phase, free);
    boolean struck = assertClear(oracle.failures(), "No space left on device", where);
    assertRecovers(oracle, where);
    return struck;
  }

  /** Building the disk takes a C compiler. */
  @Test
  @Tag("interop")
  void failing_syncs_and_then_a_power_cut_lose_nothing_that_was_acknowledged() throws Exception {
    Path disk = folder.resolve("disk.so");
    run("gcc", "-shared", "-fPIC", "-o", disk.toString(), "src/test/resources/disk.c");
    int trials = Campaign.size("syncs", 3, 16);
    int payments = 0;
    for (int trial = 0; trial < trials; trial++) {
      Site site = site("sync-" + trial);
      Oracle oracle = new Oracle(site);
      Path synced = Files.createDirectory(site.home().resolve("synced"));
      int first = random.nextInt(10, 90);
      boolean lasting = trial % 2 == 0;
      ProcessBuilder child = child(site, oracle.orders(Phase.RUNS, 1, lasting ? 1000 : 24));
      child.environment().put("LD_PRELOAD", disk.toString());
      child.environment().put("DISK_SYNCED", synced.toString());
      child.environment().put("DISK_FIRST_FAILURE", String.valueOf(first));
      child.environment().put("DISK_FAILURES", String.valueOf(lasting ? Integer.MAX_VALUE : 1));

      killWhenDone(child, site, oracle);
      cutPower(site, synced);

      String where = "seed %d, from sync %d, %s".formatted(Campaign.SEED, first, site);
      assertThat(site.log()).as(where).content().contains("sync " + first + " failed");
      boolean reported = assertClear(oracle.failures(), "(?i)sync|Input/output error", where);
      assertThat(reported || !lasting).as(where).isTrue();
      payments += site.ledger().payments().size();
      assertRecovers(oracle, where);
    }
    Campaign.report("%d hosts had failing syncs and a power cut, %d payments", trials, payments);
    assertThat(payments).isPositive();
  }

  /** Leaves each file with what it held at its last sync. Names stay as they are. */
  private static void cutPower(Site site, Path synced) throws IOException {
    for (Path file : Site.tree(site.store())) {
      if (Files.isRegularFile(file)) {
        Path saved = synced.resolve(Files.getAttribute(file, "unix:ino").toString());
        Files.write(file, Files.exists(saved) ? Files.readAllBytes(saved) : new byte[0]);
      }
    }
    Site.delete(synced);
  }

  /**
   * Every error is the store's and says where, and one gives the cause. False if there was none.
   */
  private boolean assertClear(List<String> failures, String cause, String where) {
    assertThat(failures)
        .as(where)
        .allSatisfy(
            failure ->
                assertThat(failure).startsWith("failed store_failed: ").contains(folder + "/"));
    if (!failures.isEmpty()) {
      assertThat(String.join("\n", failures)).as(where).containsPattern(cause);
    }
    return !failures.isEmpty();
  }

  private static void assertRecovers(Oracle oracle, String where) throws IOException {
    assertThat(oracle.inspect()).as(where).isEmpty();
    assertThat(oracle.settle()).as(where).isEmpty();
  }

  private Site site(String name) throws IOException {
    Site site = new Site(folder.resolve(name));
    Files.createDirectories(site.disk());
    return site;
  }

  private static void work(Site site, Oracle oracle, Host.Orders orders) {
    new Host(site, orders, oracle::hear).work(store -> store);
  }

  private static ProcessBuilder child(Site site, Host.Orders orders) throws IOException {
    return Jvm.get().java(Host.class, orders.arguments(site));
  }

  private static void killWhenDone(ProcessBuilder command, Site site, Oracle oracle)
      throws IOException, InterruptedException {
    try (Child child = new Child(command, site, oracle::hear)) {
      assertThat(child.says("done")).as("the host in %s gives up", site).isTrue();
      child.kill();
    }
  }

  private static void run(String... command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    List<String> output = process.inputReader().lines().toList();
    assertThat(process.waitFor()).as("%s: %s", List.of(command), output).isZero();
  }
}
