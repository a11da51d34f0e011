package dev.writ.faults;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.shell.Classification;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.duckdb.SqlAudit;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.http.EventStream;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.local.LocalTools;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/**
 * A host that is given large inputs, and prints what became of each. It works in the current
 * folder.
 */
final class Oversized {
  private static final int MIB = 1 << 20;
  private static final String HEAD = "writ: 1\nname: large\n";
  private static final String ONE_STEP = "steps: [{id: a, uses: value}]\n";
  private static final Limits LIMITS = Limits.defaults();

  private final Store store = DuckDbStore.open(Path.of("store"));
  private final Writ writ =
      Writ.builder()
          .store(store)
          .register(LocalTools.files())
          .register(Tool.read("make", Integer.class, Oversized::payload))
          .build();
  private int runs;

  /** Takes an input of this size, and gives a value, a run or an error. */
  private interface Case {
    Object take(int size) throws IOException;
  }

  public static void main(String[] args) {
    Oversized host = new Oversized();
    try (Writ writ = host.writ) {
      host.pastLimits();
      host.withinLimits(Integer.parseInt(args[0]));
    }
  }

  private void pastLimits() {
    int payload = LIMITS.payloadBytes();
    past("manifest bytes", LIMITS.manifestBytes(), size -> Flow.read(file(size)));
    past("manifest aliases", LIMITS.manifestBytes(), size -> plan(aliases(size)));
    past("manifest nesting", LIMITS.nesting(), size -> plan(ONE_STEP + "outputs: " + nest(size)));
    past("expression nesting", LIMITS.nesting(), size -> plan(output("${{ " + nest(size) + " }}")));
    past("steps", LIMITS.steps(), size -> plan(passes(size)));
    past("concurrency", LIMITS.concurrency(), size -> plan(ONE_STEP + "concurrency: " + size));
    past("input bytes", payload, size -> run("inputs: {x: {}}\n" + ONE_STEP, payload(size)));
    past(
        "input nesting", LIMITS.nesting(), size -> run("inputs: {x: {}}\n" + ONE_STEP, deep(size)));
    past("result bytes", payload, size -> run("steps: [{id: a, uses: make, with: " + size + "}]"));
    past("template bytes", payload, this::render);
    past("file bytes", payload, this::readFile);
    past("envelope line", 3 * payload + 4 * MIB, size -> Envelope.read(file(size)));
    past("event bytes", payload, Oversized::readEvent);
    past("command length", MIB, size -> classify("x".repeat(size)));
    past("commands", 2_000, size -> classify("ls;".repeat(size)));
    past("command nesting", 32, size -> classify("(".repeat(size) + "ls;" + ") ".repeat(size)));
    past("query rows", 100_000, size -> query("FROM range(" + size + ")"));
  }

  private void withinLimits(int scale) {
    attempt("passes", 100 * scale, size -> run(passes(size)));
    attempt("input", MIB * scale, size -> run(echo(), text(size)));
    attempt("artifact", 30 * MIB * scale, this::keepEncrypted);
    attempt("afterwards", 1, size -> run(ONE_STEP));
  }

  private void past(String name, int limit, Case test) {
    attempt(name + " + 1", limit + 1, test);
    attempt(name + " x 10", limit * 10, test);
  }

  private static void attempt(String name, int size, Case test) {
    Object outcome;
    try {
      outcome = test.take(size);
      if (outcome instanceof Run run) {
        outcome = run.failure().<Object>map(Failure::code).orElse(run.status());
      }
    } catch (WritException e) {
      outcome = e.code();
    } catch (IOException e) {
      outcome = e.getClass().getSimpleName();
    }
    System.out.println(name + ": " + outcome);
  }

  private String plan(String manifest) {
    return "planned " + writ.plan(Flow.parse(HEAD + manifest)).name();
  }

  private Run run(String manifest, JsonValue... input) {
    JsonObject inputs = input.length == 0 ? Json.object() : Json.object().with("x", input[0]);
    RunRequest request = RunRequest.of(Flow.parse(HEAD + manifest), RunId.of("r" + ++runs));
    return writ.start(request.inputs(inputs).workspace(Path.of(""))).await();
  }

  private Run render(int size) {
    String copies = "${{ inputs.x }}".repeat(size / MIB + 1);
    return run("inputs: {x: {}}\n" + output(copies), text(MIB));
  }

  private Run readFile(int size) throws IOException {
    return run(
        "policy: {files: {read: [.]}}\nsteps: [{id: a, uses: files.read, with: {path: %s}}]"
            .formatted(file(size)));
  }

  private String query(String sql) {
    try (SqlAudit audit = SqlAudit.of(store, RunQuery.all().flow("none"))) {
      return audit.query(sql).rows().size() + " rows";
    }
  }

  private String keepEncrypted(int size) throws IOException {
    try (Store raw = DuckDbStore.open(Path.of("sealed"))) {
      String digest = Admin.of(raw).importArtifact(file(size));
      Shop.rekey(raw, 1);
      return Admin.of(Shop.unlock(raw, 1)).verifyArtifact(digest) == size ? "succeeded" : "changed";
    }
  }

  private static String readEvent(int size) throws IOException {
    try (InputStream in = Files.newInputStream(file(size))) {
      return "read " + EventStream.of(in, LIMITS.payloadBytes(), Long.MAX_VALUE).next().isPresent();
    }
  }

  private static String classify(String command) {
    Classification call =
        Classification.of(
            "bash", List.of(), Json.object().with("command", command), Behaviour.CURRENT);
    return call.unclear().isPresent() ? "unclear" : "clear";
  }

  private static String echo() {
    return """
        inputs: {x: {}}
        steps: [{id: a, uses: value, with: "${{ inputs.x }}"}]
        outputs: {x: "${{ steps.a.output }}"}
        """;
  }

  private static String passes(int count) {
    return "steps: [{id: a, uses: make, with: 0, loop: {while: index < %d, max: %d}}]"
        .formatted(count, count);
  }

  private static String output(String template) {
    return ONE_STEP + "outputs: {x: \"" + template + "\"}";
  }

  /** A few kilobytes that expand to the size. */
  private static String aliases(int size) {
    return ONE_STEP
        + "outputs: {a: &a "
        + "x".repeat(MIB / 16)
        + ", b: ["
        + "*a,".repeat(size / (MIB / 16))
        + "]}";
  }

  private static String nest(int depth) {
    return "[".repeat(depth) + "]".repeat(depth);
  }

  private static JsonValue deep(int depth) {
    return Json.parse(nest(depth));
  }

  private static JsonValue text(int length) {
    return Json.from("x".repeat(length));
  }

  /** At least that many bytes of JSON, in one megabyte of heap. */
  private static JsonValue payload(int size) {
    return Json.from(size == 0 ? List.of() : Collections.nCopies(size / MIB, text(MIB)));
  }

  /** One line of zeros, which takes no room on the disk. */
  private static Path file(int size) throws IOException {
    Path path = Path.of(size + ".yaml");
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.setLength(size);
    }
    return path;
  }
}
