package dev.writ.core.crypt;

import static dev.writ.core.store.DamageCatcher.attempt;

import dev.writ.admin.Damage;
import dev.writ.admin.Inventory;
import dev.writ.spi.Entry;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Counts what the envelopes say of themselves. */
public record InventoryValue(
    int generation,
    boolean isComplete,
    SortedMap<Integer, Long> events,
    SortedMap<Integer, Long> artifacts,
    List<Damage> damage)
    implements Inventory {
  public static Inventory of(Store raw) {
    Optional<Keyring> keyring = raw.journal().keyring();
    SortedMap<Integer, Long> events = new TreeMap<>();
    SortedMap<Integer, Long> artifacts = new TreeMap<>();
    List<Damage> damage = new ArrayList<>();
    raw.journal().scan((run, read) -> attempt(damage::add, run, () -> count(read.get(), events)));
    raw.artifacts()
        .forEach(
            stored ->
                attempt(
                    damage::add,
                    stored,
                    () -> artifacts.merge(generationOf(raw, stored), 1L, Long::sum)));
    int current = keyring.map(keys -> Keys.generationOf(keys.mark())).orElse(0);
    boolean complete =
        keyring.filter(keys -> Keys.oldestOf(keys) == current).isPresent()
            && Stream.of(events, artifacts)
                .allMatch(counts -> Set.of(current).containsAll(counts.keySet()));
    return new InventoryValue(
        current,
        complete,
        Collections.unmodifiableSortedMap(events),
        Collections.unmodifiableSortedMap(artifacts),
        List.copyOf(damage));
  }

  private static void count(List<Entry> entries, SortedMap<Integer, Long> counts) {
    entries.forEach(entry -> counts.merge(Keys.generationOf(entry.body()), 1L, Long::sum));
  }

  private static int generationOf(Store raw, StoredArtifact stored) throws IOException {
    if (!stored.address().startsWith(SealedArtifacts.SEALED)) {
      return 0;
    }
    try (InputStream bytes = raw.artifacts().open(stored.tenant(), stored.address())) {
      return Header.of(bytes.readNBytes(Header.BYTES))
          .orElseThrow(() -> Keys.forged("Its header"))
          .generation();
    }
  }
}
