package dev.writ.testkit.contract;

import static dev.writ.testkit.contract.BrokenImplementationsTest.assertCaught;

import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryMatches;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.MemoryStore;
import dev.writ.knowledge.Namespace;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The contract of memory fails for a store that is only a map. */
class BrokenMemoryTest {
  private static final class OneMap extends MemoryStoreContract implements MemoryStore {
    private final Map<String, MemoryEntry> entries = new TreeMap<>();

    @Override
    protected MemoryStore open(Clock time) {
      return this;
    }

    @Override
    public void put(Namespace namespace, String writeId, List<MemoryEntry> added) {
      added.forEach(entry -> entries.put(entry.key(), entry));
    }

    @Override
    public void delete(Namespace namespace, String writeId, List<String> keys) {
      keys.forEach(entries::remove);
    }

    @Override
    public Optional<MemoryEntry> get(Namespace namespace, String key) {
      return Optional.ofNullable(entries.get(key));
    }

    @Override
    public MemoryMatches search(Namespace namespace, MemoryQuery query) {
      return MemoryMatches.of(
          entries.values().stream()
              .limit(query.topK())
              .map(entry -> new MemoryMatches.Match(entry, 1))
              .toList());
    }
  }

  @Test
  void a_store_with_no_write_ids_namespaces_retention_or_ranking() {
    assertCaught(
        new OneMap()::an_entry_replaces_that_of_its_key_and_survives_reopening_exactly,
        "writtenMillis");
    assertCaught(new OneMap()::a_write_that_is_sent_again_undoes_no_later_one, "Later");
    assertCaught(new OneMap()::tenants_and_namespaces_are_apart, "Ice floats");
    assertCaught(new OneMap()::an_entry_is_gone_at_the_end_of_its_retention, "retentionMillis");
    assertCaught(
        new OneMap()::the_oldest_entry_is_found_and_a_filter_applies_before_ranking, "new0");
    assertCaught(
        new OneMap()::vectors_rank_by_direction_and_those_of_another_model_are_only_counted,
        "foreign");
  }
}
