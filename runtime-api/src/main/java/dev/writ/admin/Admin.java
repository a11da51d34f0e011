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
 * digest is the default tenant's. On an encrypted store all but copying, moving and marking need
 * the store that {@link Encryption#open} returns, and otherwise fail with {@code store_key}.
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
   * Replaces runs with tombstones, deletes the artifacts that only they named, and frees their
   * space. <b>There is no way back.</b> It keeps a run that is unfinished or damaged, has an
   * unresolved effect, owes a subscription an event, is part of an open session, or records a
   * frozen version, a pause or how far a schedule has come. It also keeps the source of a run that
   * stays, and its retry, repair or compensation, which must not happen twice. If this is cut
   * short, call it again and then {@link #collect}.
   *
   * @throws WritException {@code not_found} if a run that is named by id never existed; nothing
   *     changes
   */
  Purge purge(Retention retention);

  /** What {@link #collect} would delete now. Nothing changes. */
  Collected previewCollection(Duration grace);

  /**
   * Deletes the artifacts that no run names, and what unfinished puts have left. It keeps what was
   * stored since five minutes before the start of a run that is executing or has an unresolved
   * call, what is stored again meanwhile, and everything of a tenant that has a damaged run. If
   * this is cut short, call it again.
   *
   * @param grace also keep what was stored this recently, such as an import that no run has used
   *     yet
   */
  Collected collect(Duration grace);

  /**
   * Reads every run and artifact, and verifies their hashes and that no run lacks an artifact. It
   * also compares each run's summary, index, reservations and deliveries with its events.
   */
  Checkup check();

  /**
   * Copies the runs as of one moment, and the artifacts, to an empty store that no runtime uses: a
   * backup or a restore. The copy has a later {@linkplain Store#generation generation}, so its
   * unfinished runs are held. What is encrypted stays so. <b>If this is cut short, discard the
   * target.</b>
   *
   * @throws WritException {@code invalid_use} if the target is not empty or cannot keep a
   *     generation; {@code store_conflict} if the keys or the generation changed meanwhile
   */
  Copy copyTo(Store target);

  /**
   * Moves the whole store to an empty one that no runtime uses, where its runs go on unheld. From
   * the start of the move this store refuses every write with {@code store_moved}, and it stays
   * readable. A move that fails before the copy is whole puts it back into use. <b>If this is cut
   * short, call it again with the same target.</b>
   *
   * @throws WritException {@code store_corrupt} if something cannot be read, and so would be left
   *     behind; {@code store_moved} if the store has been moved elsewhere; {@code store_locked} if
   *     runtimes share it and one is live; {@code invalid_use} if this admin is one tenant's, and
   *     as {@link #copyTo} does
   */
  Copy moveTo(Store target);

  /**
   * Like {@link #moveTo(Store)}, with more to do before the target takes over.
   *
   * @param more copies what is kept beside the store, such as long-term memory. If it throws, the
   *     move fails. A move that is called again may run it again.
   */
  Copy moveTo(Store target, Runnable more);

  /**
   * Raises the {@linkplain Store#generation generation} of a store that was restored by other means
   * than a copy, so that its unfinished runs are held. It also puts a store that was moved back
   * into use. <b>Stop the store's runtimes first</b>, since they read the generation when they
   * start.
   *
   * @return the new generation
   * @throws WritException {@code invalid_use} if this admin is one tenant's; {@code store_moved} if
   *     a move into the store is unfinished; {@code store_locked} if runtimes share the store and
   *     one is live
   */
  long markRestored();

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
