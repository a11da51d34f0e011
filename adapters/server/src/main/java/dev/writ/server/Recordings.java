package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.Artifact;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.server.internal.RunJson;
import dev.writ.server.internal.RunLimits;
import dev.writ.tool.Component;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * The routes that take what a run recorded elsewhere: downloads, replays and comparisons. None
 * dispatches anything.
 */
final class Recordings {
  private final Flows flows;
  private final Component components;

  Recordings(Flows flows, List<Component> components) {
    List<Component> all = List.copyOf(components);
    this.flows = flows;
    this.components = registry -> all.forEach(component -> component.addTo(registry));
  }

  static void artifact(Exchange exchange) throws IOException {
    String digest = exchange.variable("digest");
    Artifact artifact =
        exchange.run().artifacts().stream()
            .filter(stored -> stored.digest().equals(digest))
            .findFirst()
            .orElseThrow(
                () ->
                    new WritException(
                        ErrorCode.NOT_FOUND,
                        "Run " + exchange.id() + " has no artifact with that digest."));
    try (InputStream bytes = exchange.runs().artifact(digest)) {
      exchange.download(artifact.name(), bytes);
    }
  }

  static void envelope(Exchange exchange) throws IOException {
    Run run = exchange.run();
    exchange.download(run.id() + ".writ", exported(run));
  }

  void replay(Exchange exchange) throws IOException {
    Envelope envelope = envelopeOf(exchange.run());
    Replay found =
        exchange
            .body()
            .text("flow")
            .map(flows::named)
            .map(flow -> envelope.replay(flow, components))
            .orElseGet(() -> envelope.replay(components));
    exchange.reply(
        RunJson.replay(
            Json.object().with("run", exchange.id().value()).with("calls", RunJson.calls(found)),
            found));
  }

  static void compare(Exchange exchange) throws IOException {
    Envelope first = envelopeOf(exchange.run());
    Run other = exchange.run(RunId.of(exchange.body().require("other", JsonValue::asText)));
    exchange.reply(
        RunJson.replay(
            Json.object().with("run", exchange.id().value()).with("other", other.id().value()),
            first.compare(other)));
  }

  private static Envelope envelopeOf(Run run) throws IOException {
    return Envelope.read(exported(run), RunLimits.HIGHEST);
  }

  /** It stays on the heap, as the run does: a temporary file would be in the clear. */
  private static InputStream exported(Run run) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    run.export(bytes);
    return new ByteArrayInputStream(bytes.toByteArray());
  }
}
