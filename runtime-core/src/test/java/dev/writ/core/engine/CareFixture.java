package dev.writ.core.engine;

import dev.writ.Runs;
import dev.writ.admin.Admin;
import dev.writ.flow.Flow;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A flow that stores a note as an artifact, and ways to look at a store from below. */
abstract class CareFixture extends RecoveryFixture {
  static final Tenant ACME = Tenant.of("acme");
  static final Flow NOTE =
      flow(
          """
      inputs: {text: {type: string}}
      steps: [{id: keep, uses: keep, with: "${{ inputs.text }}"}]
      outputs: {digest: "${{ steps.keep.output }}"}
      """);
  static final Tool<String> KEEP =
      Tool.of(
          "keep",
          EffectKind.IDEMPOTENT,
          String.class,
          (text, call) -> call.artifact("note", bytes(text)));

  final Admin admin = Admin.of(store);

  static InputStream bytes(String text) {
    return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
  }

  /** Returns the artifact's digest. */
  static String note(Runs runs, String id, String text) {
    Run run = runs.start(NOTE, RunId.of(id), Map.of("text", text)).await();
    assertSucceeded(run);
    return run.outputs().get("digest").asText();
  }

  static byte[] read(Store from, Tenant tenant, String address) {
    try (InputStream in = from.artifacts().open(tenant, address)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<StoredArtifact> stored() {
    List<StoredArtifact> all = new ArrayList<>();
    store.artifacts().forEach(all::add);
    return all;
  }

  void tamper(Tenant tenant, String id, int index, UnaryOperator<Entry> change) {
    List<Entry> entries = new ArrayList<>(store.journal().read(tenant, RunId.of(id)));
    entries.set(index, change.apply(entries.get(index)));
    store.journal().rewrite(tenant, RunId.of(id), entries);
  }

  static Entry withBody(Entry entry, String body) {
    return Entry.of(entry.sequence(), entry.time(), entry.type(), entry.step(), body);
  }

  static List<String> ids(Collection<RunSummary> runs) {
    return runs.stream().map(run -> run.id().value()).toList();
  }
}
