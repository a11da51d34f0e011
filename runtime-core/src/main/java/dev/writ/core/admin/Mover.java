package dev.writ.core.admin;

import dev.writ.admin.Copy;
import dev.writ.core.crypt.SealedStore;
import dev.writ.core.store.DamageCatcher;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.spi.StoreStatus;
import dev.writ.spi.StoreStatus.Phase;
import java.util.UUID;

/**
 * Moves a store, in steps that are each durable before the next begins.
 *
 * <ol>
 *   <li>The source is moving out. It takes no more writes, so the copy misses none.
 *   <li>The target is moving in. No runtime starts on it.
 *   <li>The content is copied.
 *   <li>The source is moved. Up to here a failure puts it back into use, and from here on no other
 *       target is accepted.
 *   <li>The target is active, in the source's generation.
 * </ol>
 *
 * So at most one of them is active wherever a kill falls. They share the move's id, by which the
 * next call knows that it can go on where this one stopped.
 */
final class Mover {

  private final Store source;
  private final Journal target;
  private final Copier copier;

  Mover(AdminScope scope, Store target) {
    this.source = scope.whole("moved");
    this.target = SealedStore.raw(target).journal();
    this.copier = new Copier(scope, target);
  }

  Copy move(Runnable more) {
    StoreStatus from = source.journal().storeStatus();
    long generation = source.generation();
    StoreStatus to = target.storeStatus();
    boolean paired = from.phase() != Phase.ACTIVE && from.move().equals(to.move());
    boolean resuming = paired && to.phase() == Phase.MOVING_IN;
    if (from.phase() == Phase.MOVED) {
      if (resuming) {
        return activate(whole(copier.fill(true)), from);
      } else if (paired && to.phase() == Phase.ACTIVE) {
        return copier.count();
      }
      from.admit();
    }
    StoreStatus empty = resuming ? to : copier.checkEmpty();
    String id = resuming ? from.move() : UUID.randomUUID().toString();
    StoreStatus leaving = new StoreStatus(generation, Phase.MOVING_OUT, id);
    StoreStatus moved = new StoreStatus(generation, Phase.MOVED, id);
    Copy copy;
    try {
      source.journal().setStoreStatus(from, leaving);
      SealedStore.requireEmptyInbox(source);
      target.setStoreStatus(empty, new StoreStatus(generation + 1, Phase.MOVING_IN, id));
      copy = whole(copier.fill(resuming));
      more.run();
      source.journal().setStoreStatus(leaving, moved);
    } catch (RuntimeException e) {
      try {
        source.journal().setStoreStatus(leaving, new StoreStatus(generation, Phase.ACTIVE, ""));
      } catch (RuntimeException notUndone) {
        e.addSuppressed(notUndone);
      }
      throw e;
    }
    return activate(copy, moved);
  }

  private Copy activate(Copy copy, StoreStatus moved) {
    target.setStoreStatus(
        new StoreStatus(target.storeStatus().generation(), Phase.MOVING_IN, moved.move()),
        new StoreStatus(moved.generation(), Phase.ACTIVE, moved.move()));
    return copy;
  }

  private static Copy whole(Copy copy) {
    DamageCatcher.refuseIfAny(
        copy.damage(),
        "The store was not moved, since %s of its runs and artifacts could not be read. Mend these and move it to a new target, or copy it, which leaves them out:");
    return copy;
  }
}
