package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.Runs;
import dev.writ.Session;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.server.internal.RunJson;
import dev.writ.server.internal.RunLimits;
import dev.writ.spi.AtomicFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = {
      "Write a run or a session to one envelope file, to verify and replay anywhere.",
      "",
      "With --json it prints the run, with file."
    })
final class ExportCommand implements Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "RUN",
      description = "The run's id. A session's id stands for all of its runs.")
  @Nullable RunId id;

  @Parameters(
      index = "1",
      paramLabel = "FILE",
      description = "The envelope, usually *.writ. It is replaced if it exists.")
  @Nullable Path file;

  @Option(
      names = "--sign",
      paramLabel = "FILE",
      description = "Sign it with this Ed25519 private key, in PEM.")
  @Nullable Path key;

  @Option(
      names = "--artifacts",
      description = "Include the bytes of the artifacts that it stored or was given.")
  boolean artifacts;

  @Mixin TenantOption owner = new TenantOption();

  @Override
  public Report execute(Host host) {
    Runs runs = owner.open(host);
    Run run = runs.run(requireNonNull(id));
    Path target = requireNonNull(file);
    String what = "run " + id + " (" + run.status() + ")";
    AtomicFile.Content<IOException> plain = run::export;
    Consumer<Path> direct = run::export;
    if (run.session().equals(Optional.of(id))) {
      Session session = runs.session(id);
      run = session.run();
      what = "session " + id;
      plain = session::export;
      direct = session::export;
    }
    if (key == null && !artifacts) {
      direct.accept(target);
    } else {
      Envelope envelope = artifacts ? envelopeOf(plain).withArtifacts(runs) : envelopeOf(plain);
      if (key == null) {
        envelope.export(target);
      } else {
        envelope.exportSigned(target, Inputs.keyFile(key));
      }
    }
    return new Report(
        Exit.SUCCESS,
        RunJson.of(run, false).with("file", file.toString()),
        new Page()
            .line("Exported " + what + " to " + file + ".")
            .line(
                "Next: "
                    + new Hints(null, null, Tenant.DEFAULT, null)
                        .command("replay", file.toString())));
  }

  /** It is made in memory, so that no unsigned or partial file is left behind. */
  private static Envelope envelopeOf(AtomicFile.Content<IOException> plain) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      plain.writeTo(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Envelope.read(new ByteArrayInputStream(bytes.toByteArray()), RunLimits.HIGHEST);
  }
}
