package dev.writ.cli;

import dev.writ.admin.Encryption;
import dev.writ.admin.Inventory;
import dev.writ.admin.StoreKey;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.retrieval.LuceneMemory;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "encrypt",
    description = "Encrypt the store with the key in WRIT_KEY. If it is cut short, run it again.")
final class EncryptCommand implements Subcommand {
  @Option(names = "--rotate", description = "Move from WRIT_KEY to the key in WRIT_NEXT_KEY.")
  boolean rotate;

  @Option(
      names = "--status",
      description = "Only count what is under which key. This needs no key, and shows no content.")
  boolean status;

  @Override
  public Report execute(Host host) {
    if (rotate && status) {
      throw new WritException(
          ErrorCode.INVALID_USE, "--status changes nothing, so it takes no --rotate.");
    }
    Storage storage = rotate || status ? host.storage().existing() : host.storage();
    Inventory found = status ? Encryption.inventory(storage.raw()) : encrypt(storage);
    JsonObject json =
        Json.object()
            .with("generation", found.generation())
            .with("complete", found.isComplete())
            .with("events", byGeneration(found.events()))
            .with("artifacts", byGeneration(found.artifacts()));
    String headline =
        found.generation() == 0
            ? "The store is not encrypted."
            : "The store is "
                + (found.isComplete() ? "" : "only partly ")
                + "encrypted, under generation "
                + found.generation()
                + " of its key.";
    return Damages.report(
        json,
        new Page()
            .line(headline)
            .section("Events", rows(found.events()))
            .section("Artifacts", rows(found.artifacts())),
        found.damage());
  }

  private Inventory encrypt(Storage storage) {
    StoreKey current = storage.key(Storage.KEY);
    StoreKey next = rotate ? storage.key("WRIT_NEXT_KEY") : current;
    Inventory after =
        rotate
            ? Encryption.rotate(storage.raw(), current, next)
            : Encryption.enable(storage.raw(), next);
    storage.memory(Encryption.open(storage.raw(), next)).ifPresent(LuceneMemory::reseal);
    return after;
  }

  private static Map<String, Long> byGeneration(Map<Integer, Long> counts) {
    return counts.entrySet().stream()
        .collect(Collectors.toMap(count -> count.getKey().toString(), Map.Entry::getValue));
  }

  private static List<List<String>> rows(Map<Integer, Long> counts) {
    return counts.entrySet().stream()
        .map(
            count ->
                List.of(
                    count.getKey() == 0 ? "in the clear" : "generation " + count.getKey(),
                    count.getValue().toString()))
        .toList();
  }
}
