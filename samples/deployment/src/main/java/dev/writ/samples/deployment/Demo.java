package dev.writ.samples.deployment;

import dev.writ.Derivation;
import dev.writ.Preview;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Deploys a release, repairs the deployment and takes it back. It throws if a promise is broken.
 */
public final class Demo {
  private static final String RELEASE = "1.1";
  private static final String ACTOR = "release-manager";

  private final Path folder;
  private final Path manifest;
  private final Regions regions;
  private final Writ writ;
  private final Consumer<String> out;

  private Demo(Path folder, Regions regions, Writ writ, Consumer<String> out) {
    this.folder = folder;
    this.manifest = folder.resolve("deploy.yaml");
    this.regions = regions;
    this.writ = writ;
    this.out = out;
  }

  /** Runs in the sample's folder, and works in a new one under {@code target}. */
  public static void main(String[] args) throws IOException {
    tell(Files.createTempDirectory(Path.of("target"), "demo-"), System.out::println);
  }

  static void tell(Path folder, Consumer<String> out) throws IOException {
    // The repair edits the manifest, so it works on a copy.
    for (String file : List.of("deploy.yaml", "region.yaml")) {
      Files.copy(Path.of(file), folder.resolve(file));
    }
    Regions regions = Regions.create(folder.resolve("regions"));
    try (Writ writ =
        Writ.builder()
            .store(DuckDbStore.open(folder.resolve("runs")))
            .register(regions.tools())
            .build()) {
      new Demo(folder, regions, writ, out).tell();
    }
  }

  private void tell() throws IOException {
    Run staged = stage();
    Run failed = release();
    Run repaired = repair(failed);
    Run recalled = recall(repaired);
    audit();
    replay(List.of(staged, failed, repaired, recalled));
  }

  private Run stage() throws IOException {
    out.accept("1. Deploy " + RELEASE + " to the preview channel.");
    Run run = deploy("preview");
    expect(run, RunStatus.SUCCEEDED, "staging");
    return run;
  }

  private Run release() throws IOException {
    out.accept("2. Deploy it to the stable channel.");
    Run waiting = deploy("stable");
    check(waiting.approvals().size() == 1, "Expected one approval: " + waiting);
    Wait approval = waiting.approvals().get(0);
    say(approval.step() + " waits for an approval of " + approval.effect().orElseThrow().input());
    Run run = writ.approve(approval.id(), ACTOR, "Staging looks well.").await();
    run.failure().ifPresent(why -> say("it is approved, and later: " + why.message()));
    expect(run, RunStatus.FAILED, "staging", "europe", "america");
    return run;
  }

  private Run repair(Run failed) throws IOException {
    out.accept("3. Mend the typo in the manifest, preview the repair and run it.");
    Files.writeString(manifest, Files.readString(manifest).replace("aisa", "asia"));
    Derivation repair = Derivation.repair(failed.id(), Flow.read(manifest)).id(RunId.of("repair"));
    Preview preview = writ.preview(repair);
    show(preview, Preview.Action.REUSE);
    show(preview, Preview.Action.EXECUTE);
    Run run = writ.derive(repair, ACTOR, "A region was misspelt.").await();
    expect(run, RunStatus.SUCCEEDED, "staging", "europe", "america", "asia");
    return run;
  }

  private Run recall(Run deployed) throws IOException {
    out.accept("4. Take it back from the stable channel.");
    Derivation recall = Derivation.compensate(deployed.id()).id(RunId.of("recall"));
    Run run = writ.derive(recall, ACTOR, "Customers report errors.").await();
    say(run.effects().size() + " writes of the failed run and its repair were undone, last first");
    expect(run, RunStatus.SUCCEEDED, "staging");
    return run;
  }

  private void audit() throws IOException {
    out.accept("5. Read the logs in " + folder.resolve("regions") + ".");
    for (String region : Regions.NAMES) {
      List<String> history = regions.history(region);
      say(region + ": " + String.join(", ", history));
      check(
          Collections.frequency(history, "install " + RELEASE) == 1,
          "The release was not installed once in " + region + ".");
    }
  }

  private void replay(List<Run> runs) {
    out.accept("6. Export each run and replay it.");
    List<String> verdicts = new ArrayList<>();
    for (Run run : runs) {
      Path envelope = folder.resolve(run.id() + ".writ");
      run.export(envelope);
      Replay replay = Envelope.read(envelope).replay(regions.tools());
      check(replay.verdict() == Verdict.ACCEPTABLE, "The replay differs: " + replay.differences());
      verdicts.add(run.id() + ": " + replay.verdict());
    }
    say(String.join(", ", verdicts));
  }

  private Run deploy(String channel) {
    return writ.start(
            Flow.read(manifest), RunId.of(channel), Map.of("release", RELEASE, "channel", channel))
        .await();
  }

  private void show(Preview preview, Preview.Action action) {
    say(
        preview.items().stream()
            .filter(item -> item.action() == action)
            .flatMap(item -> item.step().stream())
            .collect(Collectors.joining(" ", action + " ", "")));
  }

  /** Believes the files, not the run. */
  private void expect(Run run, RunStatus status, String... expected) throws IOException {
    check(run.status() == status, "Expected " + status + ": " + run + " " + run.failure());
    List<String> serving = new ArrayList<>();
    for (String region : Regions.NAMES) {
      if (regions.serves(new Regions.Release(region, RELEASE))) {
        serving.add(region);
      }
    }
    check(serving.equals(List.of(expected)), "The release is served in " + serving + ".");
    say("the run " + status + "; " + RELEASE + " is served in " + String.join(", ", serving));
  }

  private void say(String line) {
    out.accept("   " + line);
  }

  private static void check(boolean promise, String otherwise) {
    if (!promise) {
      throw new IllegalStateException(otherwise);
    }
  }
}
