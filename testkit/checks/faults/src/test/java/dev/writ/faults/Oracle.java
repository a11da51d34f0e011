package dev.writ.faults;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Damage;
import dev.writ.admin.Encryption;
import dev.writ.admin.Inventory;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.json.Json;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Knows what a site's store must hold without asking it: from what its hosts were told, and from
 * the receiver's ledger. Its checks return what is wrong, so that they can be tested too.
 */
final class Oracle {
  private final Site site;
  private final List<Heard> heard = new ArrayList<>();
  private final Set<RunId> purged = new HashSet<>();
  private final Set<Phase> underWay = EnumSet.noneOf(Phase.class);
  private final List<String> failures = new ArrayList<>();
  private boolean mayHavePurged;
  private int heardBeforeBackup;
  private boolean copied;
  private int rekeyedTo;

  private int generation;
  private boolean rekeyed;

  private record Heard(RunId run, String event) {}

  Oracle(Site site) {
    this.site = site;
  }

  static String describe(Event event) {
    return event.sequence() + " " + event.type() + " " + event.time() + " " + event.data().digest();
  }

  /** Takes a line from a {@link Host}. */
  synchronized void hear(String line) {
    String[] words = line.split(" ", 3);
    switch (words[0]) {
      case "heard" -> heard.add(new Heard(RunId.of(words[1]), words[2]));
      case "purged" -> purged.add(RunId.of(words[1]));
      case "rekeyed" -> rekeyedTo = Integer.parseInt(words[1]);
      case "copied" -> copied = true;
      case "begin" -> begin(Phase.valueOf(words[1]));
      case "end" -> underWay.remove(Phase.valueOf(words[1]));
      case "streamed", "done" -> {}
      default -> failures.add(line);
    }
  }

  private void begin(Phase phase) {
    underWay.add(phase);
    mayHavePurged |= phase == Phase.PURGE;
    if (phase == Phase.BACKUP) {
      heardBeforeBackup = heard.size();
    }
  }

  /** The phases that the last host began and did not end. Asking forgets them. */
  synchronized Set<Phase> interrupted() {
    Set<Phase> phases = Set.copyOf(underWay);
    underWay.clear();
    return phases;
  }

  /** The errors that hosts were given. Asking forgets them. */
  synchronized List<String> failures() {
    List<String> all = List.copyOf(failures);
    failures.clear();
    return all;
  }

  int acknowledgements() {
    return heard.size();
  }

  /** Orders for the next host, which finishes a change of key before it begins another. */
  Host.Orders orders(Phase phase, int cycle, int runs) {
    if (phase != Phase.ENCRYPT && phase != Phase.ROTATE) {
      return new Host.Orders(phase, cycle, runs, generation);
    }
    int next = generation == 0 || rekeyed ? generation + 1 : generation;
    return new Host.Orders(next == 1 ? Phase.ENCRYPT : Phase.ROTATE, cycle, runs, next);
  }

  /**
   * Checks a copy of the store, so that the next host finds it as the last one left it. Checks the
   * backup too, and removes it.
   */
  List<String> inspect() throws IOException {
    List<String> wrong = new ArrayList<>();
    Path copy = site.home().resolve("inspected");
    Site.copy(site.store(), copy);
    Store raw = load(copy, 0, wrong);
    Site.delete(copy);
    Inventory inventory = Encryption.inventory(raw);
    generation = inventory.generation();
    rekeyed = inventory.isComplete();
    if (generation < rekeyedTo || (generation > 0 && generation == rekeyedTo && !rekeyed)) {
      wrong.add("undone: the change to key " + rekeyedTo);
    }
    wrong.addAll(inspect(Shop.unlock(raw, generation)));
    if (Files.exists(site.backup())) {
      Store backup = Shop.unlock(load(site.backup(), 1, wrong), generation);
      compare(Contents.of(backup), heardBeforeBackup).forEach(what -> wrong.add("backup " + what));
      Site.delete(site.backup());
    } else if (copied) {
      wrong.add("lost: the backup");
    }
    copied = false;
    Site.holding(Shop.SECRET, site.home()).forEach(file -> wrong.add("secret: in " + file));
    if (rekeyed) {
      Site.holding(Shop.PLAINTEXT, site.store()).forEach(file -> wrong.add("plaintext: " + file));
    }
    return wrong;
  }

  /** Opens a store and reads all of it, once. No kill or failing disk may raise its generation. */
  private static Store load(Path folder, long storeGeneration, List<String> wrong) {
    Store memory = Store.inMemory();
    try (Store store = DuckDbStore.open(folder)) {
      if (store.generation() != storeGeneration) {
        wrong.add("generation " + store.generation() + ": " + folder);
      }
      Admin.of(store).copyTo(memory).damage().forEach(damage -> wrong.add("damaged: " + damage));
    }
    return memory;
  }

  List<String> inspect(Store store) {
    Contents contents = Contents.of(store);
    List<String> wrong = compare(contents, heard.size());
    purged.stream()
        .filter(run -> !contents.tombstones().contains(run))
        .forEach(run -> wrong.add("undone: the purge of " + run));
    List<Ledger.Payment> payments = site.ledger().payments();
    Set<String> paid = new HashSet<>();
    for (Ledger.Payment payment : payments) {
      String name = payment.run() + " " + payment.step();
      if (!paid.add(name)) {
        wrong.add("repeated: " + name);
      }
      if (!contents.tombstones().contains(payment.run()) && !contents.intends(payment)) {
        wrong.add("no intent: " + name);
      }
    }
    for (RunId run : contents.tombstones()) {
      if (!mayHavePurged
          || !Shop.tenant(run).equals(Shop.BRIEF)
          || !Shop.PAYMENTS.stream().allMatch(step -> paid.contains(run + " " + step))) {
        wrong.add("wrongly purged: " + run);
      }
    }
    return wrong;
  }

  private List<String> compare(Contents contents, int acknowledgements) {
    List<String> wrong = new ArrayList<>();
    contents.damage().forEach(damage -> wrong.add("damaged: " + damage));
    Set<Heard> stored = new HashSet<>();
    contents
        .runs()
        .forEach((id, run) -> run.events().forEach(e -> stored.add(new Heard(id, describe(e)))));
    heard.subList(0, acknowledgements).stream()
        .filter(event -> !stored.contains(event) && !contents.tombstones().contains(event.run()))
        .forEach(event -> wrong.add("lost: " + event));
    return wrong;
  }

  /** Leaves the store encrypted, with no change of key under way. */
  void finishRekeying() {
    generation = Math.max(1, generation);
    try (Store raw = DuckDbStore.open(site.store())) {
      Shop.rekey(raw, generation);
    }
    rekeyedTo = generation;
    rekeyed = true;
  }

  /** Finishes the change of key and every run in the store itself, and checks how they ended. */
  List<String> settle() throws IOException {
    if (generation > 0) {
      finishRekeying();
    }
    List<String> wrong;
    try (Store store = Shop.unlock(DuckDbStore.open(site.store()), generation)) {
      wrong = settle(store);
    }
    wrong.addAll(inspect());
    return wrong;
  }

  /**
   * Each run must have paid three times, and hold those receipts. One that was held up must replay.
   */
  List<String> settle(Store store) {
    Contents before = Contents.of(store);
    Set<RunId> ids = before.runs().keySet();
    Shop shop = new Shop(site.ledger());
    List<String> wrong = new ArrayList<>();
    Map<RunId, Run> ended = new HashMap<>();
    try (Writ writ = shop.builder(store).build()) {
      for (RunId id : ids) {
        Run run = before.runs().get(id);
        if (run == null || !run.status().isFinished()) {
          run = shop.finish(writ, id);
          Path envelope = site.home().resolve("run.writ");
          run.export(envelope);
          Replay replay = Envelope.read(envelope).replay(shop.tools());
          if (replay.verdict() != Verdict.ACCEPTABLE) {
            wrong.add("does not replay: " + id + " " + replay.verdict() + replay.differences());
          }
        }
        ended.put(id, run);
      }
    }
    Map<RunId, Map<String, String>> receipts = new HashMap<>();
    for (Ledger.Payment payment : site.ledger().payments()) {
      receipts
          .computeIfAbsent(payment.run(), id -> new HashMap<>())
          .merge(payment.step(), payment.receipt(), (first, second) -> first + " and " + second);
    }
    ended.forEach(
        (id, run) -> {
          if (!run.outputs().equals(Json.from(receipts.get(id)))) {
            wrong.add("ended badly: %s %s, paid %s".formatted(id, outcome(run), receipts.get(id)));
          }
        });
    return wrong;
  }

  private static Object outcome(Run run) {
    return run.failure().isPresent() ? run.failure().get() : run.outputs();
  }

  private record Contents(Map<RunId, Run> runs, Set<RunId> tombstones, List<Damage> damage) {
    static Contents of(Store store) {
      Admin admin = Admin.of(store);
      Map<RunId, Run> runs = new HashMap<>();
      admin.forEachRun(RunQuery.all(), run -> runs.put(run.id(), run));
      Set<RunId> tombstones = new HashSet<>();
      store.journal().scan((run, entries) -> tombstones.add(run.id()));
      store.journal().find(RunQuery.all().limit(10_000)).forEach(r -> tombstones.remove(r.id()));
      return new Contents(runs, tombstones, admin.check().damage());
    }

    boolean intends(Ledger.Payment payment) {
      Run run = runs.get(payment.run());
      return run != null
          && run.effects().stream()
              .anyMatch(effect -> effect.step().equals(payment.step()) && effect.dispatches() > 0);
    }
  }
}
