package dev.writ.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.admin.Admin;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.duckdb.SqlAudit;
import dev.writ.policy.Secret;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every search has a control: the same search finds the planted plaintext where it may be. */
class LeakTest {
  @TempDir Path folder;

  @Test
  void no_byte_holds_a_secret_and_no_byte_of_an_encrypted_store_holds_plaintext() throws Exception {
    Site site = new Site(folder);
    Oracle oracle = new Oracle(site);

    killAtWork(site, oracle, Phase.RUNS, 1);
    assertThat(names(Shop.PLAINTEXT, site.store())).contains("journal.commits-0", "artifacts");
    assertThat(names(Secret.MASK, folder)).contains("said", "log");
    assertNoSecret(site, oracle);
    assertThat(names(Shop.PLAINTEXT, site.store())).contains("journal.duckdb");
    assertThat(names(Shop.SECRET, folder)).isEmpty();

    new Host(site, oracle.orders(Phase.ENCRYPT, 2, 0), oracle::hear).work(store -> store);
    assertThat(oracle.inspect()).isEmpty();
    killAtWork(site, oracle, Phase.DRAIN, 3);
    assertThat(wal(site)).isNotEmptyFile();
    assertThat(names(Shop.PLAINTEXT, site.store())).isEmpty();
    assertNoSecret(site, oracle);
    try (Store store = DuckDbStore.open(site.store())) {
      DuckDbStore.copy(store, site.backup());
    }
    assertThat(names(Shop.PLAINTEXT, site.disk())).isEmpty();
    assertThat(names(Shop.keyText(1), folder)).isEmpty();
  }

  /** Keeps all that a host says, and its log at the finest level. */
  private void killAtWork(Site site, Oracle oracle, Phase phase, int cycle) throws Exception {
    List<String> said = new CopyOnWriteArrayList<>();
    List<String> orders = oracle.orders(phase, cycle, 1000).arguments(site);
    ProcessBuilder command =
        Jvm.get().java(Host.class, orders, "-Dorg.slf4j.simpleLogger.defaultLogLevel=trace");
    Consumer<String> listener = oracle::hear;
    try (Child child = new Child(command, site, listener.andThen(said::add))) {
      assertThat(child.says("begin " + Phase.RUNS)).isTrue();
      while (phase == Phase.DRAIN && wal(site).toFile().length() == 0) {
        assertThat(child.says("end " + phase)).isTrue();
      }
      child.kill();
    }
    assertThat(oracle.failures()).isEmpty();
    Files.write(folder.resolve("said"), said);
  }

  private static Path wal(Site site) {
    return site.store().resolve("journal.duckdb.wal");
  }

  /** Searches the files as the kill left them, and then all that can be taken out of the store. */
  private void assertNoSecret(Site site, Oracle oracle) throws IOException {
    assertThat(names(Shop.SECRET, folder)).isEmpty();
    Path out = Files.createDirectory(folder.resolve("out"));
    int generation = oracle.orders(Phase.RUNS, 0, 0).generation();
    try (Store store = Shop.unlock(DuckDbStore.open(site.store()), generation);
        SqlAudit audit = SqlAudit.of(store, RunQuery.all())) {
      Admin admin = Admin.of(store);
      admin.forEachRun(RunQuery.all(), run -> run.export(out.resolve("envelopes/" + run.id())));
      Files.createDirectory(out.resolve("artifacts"));
      for (StoredArtifact stored : admin.artifacts()) {
        Path file = out.resolve("artifacts").resolve(stored.address().replace(':', '-'));
        admin.tenant(stored.tenant()).exportArtifact(stored.address(), file);
      }
      audit.exportCsv("FROM steps", out.resolve("errors"));
    }
    assertThat(names(Secret.MASK, out)).containsOnly("envelopes", "artifacts", "errors");
    assertThat(names(Shop.SECRET, out)).isEmpty();
    Site.delete(out);
  }

  /** What the folder has, at its top, that holds the text. */
  private static List<String> names(String text, Path folder) throws IOException {
    return Site.holding(text, folder).stream().map(file -> file.getName(0).toString()).toList();
  }
}
