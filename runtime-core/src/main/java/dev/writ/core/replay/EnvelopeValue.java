package dev.writ.core.replay;

import dev.writ.Runs;
import dev.writ.core.agent.Declarations;
import dev.writ.core.envelope.CarriedArtifacts;
import dev.writ.core.envelope.EnvelopeFile;
import dev.writ.core.envelope.SigningKey;
import dev.writ.core.envelope.VerifyingKey;
import dev.writ.core.host.Environment;
import dev.writ.core.host.RunValue;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.Compiler;
import dev.writ.core.plan.FlowValue;
import dev.writ.core.plan.Tolerances;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.History;
import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.policy.Policy;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.run.Artifact;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.tool.Component;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A verified envelope. Nothing appends to its history, so it can be shared between threads. */
public final class EnvelopeValue implements Envelope {
  private final List<History> runs;

  /** The newest. */
  private final History history;

  private final Optional<String> signer;
  private final CarriedArtifacts artifacts;
  private final Limits limits;

  /** What replays apply in place of the recorded ceilings. */
  private final @Nullable PolicyValue ceiling;

  public EnvelopeValue(EnvelopeFile.Content content, Limits limits) {
    this(content, limits, null);
  }

  private EnvelopeValue(
      EnvelopeFile.Content content, Limits limits, @Nullable PolicyValue ceiling) {
    this.ceiling = ceiling;
    this.runs = List.copyOf(content.runs());
    this.history = runs.get(runs.size() - 1);
    this.signer = content.signer();
    this.artifacts = content.artifacts();
    this.limits = limits;
  }

  @Override
  public Run run() {
    return new RunValue(history, null);
  }

  @Override
  public List<Run> runs() {
    return runs.stream().<Run>map(one -> new RunValue(one, null)).toList();
  }

  @Override
  public String head() {
    return history.head();
  }

  @Override
  public Optional<String> signer() {
    return signer;
  }

  @Override
  public Envelope requireSigner(String trustedKeys) {
    List<String> trusted =
        VerifyingKey.allIn(trustedKeys).stream().map(VerifyingKey::fingerprint).toList();
    if (signer.filter(trusted::contains).isEmpty()) {
      String found =
          signer
              .map(key -> "signed by the key " + key + ", which is not trusted")
              .orElse("not signed");
      throw new WritException(
          ErrorCode.INVALID_ENVELOPE,
          "The envelope of run %s is %s. Expected a signature by %s."
              .formatted(history.state().setup().id(), found, String.join(" or ", trusted)));
    }
    return this;
  }

  @Override
  public Envelope withArtifacts(Runs store) {
    Set<String> stored =
        runs().stream()
            .flatMap(run -> run.artifacts().stream())
            .map(Artifact::digest)
            .collect(Collectors.toSet());
    CarriedArtifacts carried = new CarriedArtifacts();
    for (String digest :
        runs.stream()
            .flatMap(run -> run.state().readableArtifacts().stream())
            .distinct()
            .toList()) {
      try (InputStream content = store.artifact(digest)) {
        carried.add(digest, content);
      } catch (IOException e) {
        throw new WritException(
            ErrorCode.STORE_FAILED,
            "The artifact " + digest + " could not be read: " + e.getMessage(),
            e);
      } catch (WritException e) {
        // A digest in an input may be of something else, such as a container's image.
        if (!e.code().equals(ErrorCode.NOT_FOUND) || stored.contains(digest)) {
          throw e;
        }
      }
    }
    return new EnvelopeValue(
        new EnvelopeFile.Content(runs, Optional.empty(), carried), limits, ceiling);
  }

  @Override
  public InputStream artifact(String digest) {
    return artifacts.open(digest);
  }

  @Override
  public void export(Path file) {
    EnvelopeFile.writeAll(runs.stream().map(History::links).toList(), artifacts, file, null);
  }

  @Override
  public void exportSigned(Path file, String privateKey) {
    EnvelopeFile.writeAll(
        runs.stream().map(History::links).toList(), artifacts, file, SigningKey.in(privateKey));
  }

  @Override
  public Optional<Failure> checkResume(Component... components) {
    return ResumeCheck.check(history.state(), Declarations.catalog(List.of(components)), limits);
  }

  @Override
  public Envelope under(Policy today) {
    return new EnvelopeValue(
        new EnvelopeFile.Content(runs, signer, artifacts),
        limits,
        PolicyValue.fromJson(today.toJson()));
  }

  @Override
  public Replay replay(Component... components) {
    return replay(null, List.of(components));
  }

  @Override
  public Replay replay(Flow flow, Component... components) {
    return replay((FlowValue) flow, List.of(components));
  }

  private Replay replay(@Nullable FlowValue flow, List<Component> components) {
    Catalog catalog = Declarations.catalog(components);
    return ReplayValue.together(runs.stream().map(one -> replay(one, flow, catalog)).toList());
  }

  private Replay replay(History run, @Nullable FlowValue flow, Catalog catalog) {
    Tolerances tolerances = run.state().setup().plan().tolerances();
    JsonObject then = Environment.pinned(Environment.of(run), tolerances);
    JsonObject now = Environment.pinned(Environment.current(), tolerances);
    return new Replayer(new Recording(run), flow, ceiling, catalog, limits)
        .replay(
            new RunValue(run, null).caveats(),
            DifferenceValue.between("", "environment", then, now));
  }

  @Override
  public Replay compare(Run second) {
    History other = new History(second.tenant(), second.id(), Compiler::restore);
    for (Event event : second.events()) {
      other.append(new Draft(event.type(), event.step().orElse(""), event.data()), event.time());
    }
    return new Comparison(new ComparedRun(history), new ComparedRun(other)).judge();
  }
}
