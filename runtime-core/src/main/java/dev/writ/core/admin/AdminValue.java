package dev.writ.core.admin;

import dev.writ.admin.Admin;
import dev.writ.admin.Checkup;
import dev.writ.admin.Collected;
import dev.writ.admin.Copy;
import dev.writ.admin.Damage;
import dev.writ.admin.Purge;
import dev.writ.admin.Retention;
import dev.writ.core.envelope.Export;
import dev.writ.core.host.RunValue;
import dev.writ.core.store.OwnRuns;
import dev.writ.core.store.Summaries;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.Queries;
import dev.writ.run.Run;
import dev.writ.run.RunQuery;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Store;
import dev.writ.spi.StoreStatus;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Administers the runs and artifacts of one tenant, or of all. */
record AdminValue(AdminScope scope) implements Admin {
  @Override
  public Admin tenant(Tenant tenant) {
    return new AdminValue(scope.narrowedTo(tenant));
  }

  @Override
  public Purge previewPurge(Retention retention) {
    return new Purger(scope, retention).preview();
  }

  @Override
  public Purge purge(Retention retention) {
    return new Purger(scope, retention).purge();
  }

  @Override
  public Collected previewCollection(Duration grace) {
    return new Collector(scope, grace).mark(run -> true);
  }

  @Override
  public Collected collect(Duration grace) {
    Collector collector = new Collector(scope, grace);
    Collected deleted = collector.delete(collector.mark(run -> true));
    collector.sweep();
    return deleted;
  }

  @Override
  public Checkup check() {
    return Checker.check(scope);
  }

  @Override
  public Copy copyTo(Store target) {
    return new Copier(scope, target).copy();
  }

  @Override
  public Copy moveTo(Store target) {
    return moveTo(target, () -> {});
  }

  @Override
  public Copy moveTo(Store target, Runnable more) {
    requireStopped(scope.whole("moved"), "could not record how their writes in flight end");
    return new Mover(scope, target).move(more);
  }

  @Override
  public long markRestored() {
    Store store = scope.whole("marked");
    requireStopped(store, "would not notice the mark");
    StoreStatus before = store.journal().storeStatus();
    long next = store.generation() + 1;
    store.journal().setStoreStatus(before, new StoreStatus(next, StoreStatus.Phase.ACTIVE, ""));
    return next;
  }

  private static void requireStopped(Store store, String harm) {
    if (store.nodes().filter(nodes -> !nodes.live().isEmpty()).isPresent()) {
      throw new WritException(
          ErrorCode.STORE_LOCKED,
          "Runtimes are using this store, and "
              + harm
              + ", so nothing was changed. Stop them all. One that was killed counts as live for two thirds of its takeoverAfter.");
    }
  }

  @Override
  public List<StoredArtifact> artifacts() {
    scope.readable();
    return scope.artifacts();
  }

  @Override
  public String importArtifact(Path file) {
    ArtifactStore artifacts = scope.readable().artifacts();
    scope.store().journal().storeStatus().admit();
    if (!Files.isRegularFile(file)) {
      throw new WritException(ErrorCode.NOT_FOUND, "There is no file at " + file + ".");
    }
    try (InputStream bytes = Files.newInputStream(file)) {
      return artifacts.put(scope.named(), bytes);
    } catch (IOException e) {
      throw new WritException(ErrorCode.INVALID_INPUT, "Could not read " + file + ": " + e, e);
    }
  }

  @Override
  public void exportArtifact(String digest, Path file) {
    Export.write(
        "the artifact",
        file,
        out -> {
          try (InputStream bytes = scope.readable().artifacts().open(scope.named(), digest)) {
            bytes.transferTo(out);
          }
        });
  }

  @Override
  public long verifyArtifact(String digest) {
    return Checker.verify(scope.readable(), scope.named(), digest);
  }

  @Override
  public List<Damage> forEachRun(RunQuery selection, Consumer<Run> visitor) {
    long generation = scope.readable().journal().storeStatus().generation();
    RunQuery query = selection.generation(generation);
    AdminScope asked = query.tenant().map(scope::narrowedTo).orElse(scope);
    return List.copyOf(
        asked
            .scan(
                run ->
                    !run.tenant().equals(OwnRuns.TENANT)
                        && (Queries.usesIndex(query) || query.matches(run)),
                found -> {
                  // The stored index may be missing or encrypted, and the events have been read
                  // anyway.
                  if (!Queries.usesIndex(query) || query.matches(Summaries.of(found.history()))) {
                    visitor.accept(new RunValue(found.history(), null, generation));
                  }
                })
            .values());
  }
}
