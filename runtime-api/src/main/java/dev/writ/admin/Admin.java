package dev.writ.admin;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.AdminProvider;
import dev.writ.internal.Core;
import dev.writ.run.Run;
import dev.writ.run.RunQuery;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * Looks after a store, also while a runtime uses it. It never closes the store. Thread-safe.
 *
 * <p>It covers every tenant until it is narrowed to one. Until then, a run's id or an artifact's
 * digest is the default tenant's. On an encrypted store all but {@link #copyTo} need the store that
 * {@link Encryption#open} returns, and otherwise fail with {@code store_key}.
 */
@ImplementedByWrit
public interface Admin {
  /** An admin of every tenant. */
  static Admin of(Store store) {
    return Core.get(AdminProvider.class).admin(store);
  }

  /**
   * An admin that reads and changes only this tenant's data.
   *
   * @throws WritException {@code invalid_use} if this one is narrowed to another tenant
   */
  Admin tenant(Tenant tenant);

  /** What {@link #purge} would remove now. Nothing changes. */
  Purge previewPurge(Retention retention);

  /**
   * Replaces runs with tombstones, deletes the artifacts that only they named, and compacts the
   * journal. <b>There is no way back.</b> It keeps a run that is unfinished or damaged, has an
   * unresolved effect, records a frozen version, or is needed by a run that stays. If this is cut
   * short, call it again and then {@link #collect}.
   *
   * @throws WritException {@code not_found} if a run that is named by id never existed; nothing
   *     changes
   */
  Purge purge(Retention retention);

  /** What {@link #collect} would delete now. Nothing changes. */
  Collected previewCollection(Duration grace);

  /**
   * Deletes the artifacts that no run names, and what unfinished puts have left. It keeps whatever
   * a call that is under way may have stored. If this is cut short, call it again.
   *
   * @param grace also keep what was stored this recently, such as an import that no run has used
   *     yet
   */
  Collected collect(Duration grace);

  /** Reads every run and artifact, and verifies their hashes and that no run lacks an artifact. */
  Checkup check();

  /**
   * Copies the runs as of one moment, and the artifacts, to an empty store: a backup, a restore or
   * a move to another kind of store. What is encrypted stays so. <b>If this is cut short, discard
   * the target.</b>
   *
   * @throws WritException {@code invalid_use} if the target is not empty; {@code store_conflict} if
   *     the keys changed meanwhile
   */
  Copy copyTo(Store target);

  /** The artifacts, by tenant and digest. */
  List<StoredArtifact> artifacts();

  /**
   * Streams a file of any size into the store. It is kept for as long as a run's events hold its
   * digest.
   *
   * @return its digest
   * @throws WritException {@code not_found}
   */
  String importArtifact(Path file);

  /**
   * Streams an artifact to a file, which is replaced only once all of the bytes are verified.
   *
   * @throws WritException {@code not_found} or {@code store_corrupt}
   */
  void exportArtifact(String digest, Path file);

  /**
   * Reads an artifact to its end.
   *
   * @return its size
   * @throws WritException {@code not_found} or {@code store_corrupt}
   */
  long verifyArtifact(String digest);

  /**
   * Visits the runs that {@linkplain RunQuery#matches match}, whatever the page, as of one moment.
   * The visitor must not purge, encrypt or close the store.
   *
   * @return the runs that could not be read
   * @throws WritException {@code invalid_use} if the query names another tenant than this admin's
   */
  List<Damage> forEachRun(RunQuery query, Consumer<Run> visitor);
}
