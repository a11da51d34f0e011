package dev.writ.samples.folder;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.mcp.Mcp;
import dev.writ.models.Models;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs {@code folder.yaml}, answers what it asks, and replays it once the server has gone. */
public final class Demo {
  static final String ENVELOPE = "folder.writ";

  private Demo() {}

  /** Takes the folder where the server is installed, and optionally a new one to work in. */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length == 0 || !Files.isDirectory(Path.of(arguments[0], "node_modules"))) {
      throw new IllegalArgumentException(
          "The server is not installed. Run: .ci/peers/mcp.sh samples/folder/target");
    }
    Path workspace =
        arguments.length > 1
            ? Files.createDirectory(Path.of(arguments[1]))
            : Files.createTempDirectory(Path.of("target"), "demo-");
    run(Path.of(arguments[0]), workspace, System.out);
  }

  static Run run(Path installed, Path workspace, PrintStream out) throws IOException {
    Path notes = Files.createDirectory(workspace.resolve("notes"));
    Files.writeString(notes.resolve("monday.txt"), "The pump leaks.\n");
    Files.writeString(notes.resolve("tuesday.txt"), "A new seal stopped the leak.\n");
    Path modules = workspace.resolve("node_modules");
    Files.createSymbolicLink(modules, installed.resolve("node_modules").toAbsolutePath());

    RunRequest request =
        RunRequest.of(Flow.read(Path.of("folder.yaml")), RunId.of("notes")).workspace(workspace);
    Run run;
    try (Writ writ = open(workspace)) {
      run = writ.start(request).await();
    }
    // The host and its server have ended while the run waits. An answer brings both back.
    try (Writ writ = open(workspace)) {
      while (!run.approvals().isEmpty()) {
        run = answer(writ, run.approvals().get(0), out).await();
      }
      run.export(workspace.resolve(ENVELOPE));
    }
    Files.delete(modules);
    out.println("Run " + run.status() + ": " + run.outputs());

    Replay replay =
        Envelope.read(workspace.resolve(ENVELOPE)).replay(Mcp.create(), Models.providers());
    out.println("Replay with no server: " + replay.verdict());
    out.println("The notes, the store and the envelope are in " + workspace.toAbsolutePath());
    return run;
  }

  private static Writ open(Path workspace) {
    return Writ.builder()
        .store(DuckDbStore.open(workspace.resolve("runs")))
        .register(Mcp.create(), Models.providers())
        .build();
  }

  /** Stands in for a person who welcomes a summary, and wants the notes left where they are. */
  private static Run answer(Writ writ, Wait approval, PrintStream out) {
    Effect call = approval.effect().orElseThrow();
    boolean welcome = call.tool().equals("mcp:fs/write_file");
    out.println((welcome ? "Approved " : "Refused ") + call.tool() + " " + call.input());
    return welcome
        ? writ.approve(approval.id(), "demo")
        : writ.deny(approval.id(), "demo", "The notes stay where they are.");
  }
}
