package dev.writ.core.envelope;

import dev.writ.core.evidence.Verifications;
import dev.writ.core.journal.Link;
import dev.writ.core.plan.Compiler;
import dev.writ.core.state.History;
import dev.writ.core.state.SessionState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.TextFile;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.Writer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The envelope format: JSON Lines in UTF-8. A header names the run, each event follows exactly as
 * the journal holds it, and a trailer gives the count and the chain's head. A signature is part of
 * the trailer, so that there is no line whose loss would go unnoticed. A session's runs follow each
 * other, each with its header and trailer. Artifacts stand before the last trailer.
 */
public final class EnvelopeFile {
  private static final int FORMAT = 1;

  private final String source;
  private final long maxEventBytes;
  private final CarriedArtifacts artifacts = new CarriedArtifacts();
  private SignedText text = new SignedText();
  private final CharBuffer buffer = CharBuffer.allocate(8192).flip();
  private int lineNumber;
  private String lastLine = "";

  /**
   * What a verified file holds.
   *
   * @param runs one run, or consecutive runs of a session
   * @param signer the fingerprint of the key that signed it
   */
  public record Content(List<History> runs, Optional<String> signer, CarriedArtifacts artifacts) {}

  private EnvelopeFile(String source, Limits limits) {
    this.source = source;
    // An event holds up to two payloads; the first holds a manifest, its tools' schemas and inputs.
    this.maxEventBytes =
        Math.min(Integer.MAX_VALUE / 2, 3L * limits.payloadBytes() + 4L * limits.manifestBytes());
  }

  public static void write(List<Link> links, Path file) {
    write(links, file, null);
  }

  /** Replaces the file atomically, and signs it if there is a key. */
  public static void write(List<Link> links, Path file, @Nullable SigningKey key) {
    writeAll(List.of(links), file, key);
  }

  public static void writeAll(List<List<Link>> runs, Path file, @Nullable SigningKey key) {
    writeAll(runs, new CarriedArtifacts(), file, key);
  }

  public static void writeAll(
      List<List<Link>> runs, CarriedArtifacts artifacts, Path file, @Nullable SigningKey key) {
    Export.write(
        "the envelope",
        file,
        bytes -> {
          for (int i = 0; i < runs.size(); i++) {
            write(
                runs.get(i), i == runs.size() - 1 ? artifacts : new CarriedArtifacts(), bytes, key);
          }
        });
  }

  public static void write(List<Link> links, OutputStream bytes, @Nullable SigningKey key)
      throws IOException {
    write(links, new CarriedArtifacts(), bytes, key);
  }

  private static void write(
      List<Link> links, CarriedArtifacts artifacts, OutputStream bytes, @Nullable SigningKey key)
      throws IOException {
    Writer out = new BufferedWriter(new OutputStreamWriter(bytes, StandardCharsets.UTF_8));
    Link last = links.get(links.size() - 1);
    SignedText text = new SignedText();
    out.write(text.add(header(last.event().tenant(), last.event().run()).toString()));
    for (Link link : links) {
      out.write(text.add(link.line()));
    }
    for (String digest : artifacts.digests()) {
      for (JsonObject line : artifacts.lines(digest)) {
        out.write(text.add(line.toString()));
      }
    }
    JsonObject trailer = trailer(links.size(), last.hash());
    out.write((key == null ? trailer : text.sign(trailer, key)) + "\n");
    out.flush();
  }

  private static JsonObject header(Tenant tenant, RunId run) {
    return Json.object()
        .with("envelope", FORMAT)
        .with("tenant", tenant.name())
        .with("run", run.value());
  }

  private static JsonObject trailer(int events, String head) {
    return Json.object().with("events", events).with("head", head);
  }

  /** Reads and verifies an envelope. */
  public static Content read(Path file, Limits limits) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(file.toString(), in, limits);
    } catch (NoSuchFileException e) {
      throw new WritException(ErrorCode.NOT_FOUND, "There is no envelope at " + file + ".", e);
    } catch (IOException e) {
      throw new EnvelopeFile(file.toString(), limits).unreadable(e);
    }
  }

  /** Reads a stream to its end, and leaves it open. The source names it in an error. */
  public static Content read(String source, InputStream in, Limits limits) {
    EnvelopeFile reader = new EnvelopeFile(source, limits);
    try {
      // Windows PowerShell saves a download as UTF-16 when it is redirected to a file.
      byte[] start = in.readNBytes(2);
      PushbackInputStream whole = new PushbackInputStream(in, 2);
      whole.unread(start);
      return reader.read(new InputStreamReader(whole, TextFile.charsetOf(start).newDecoder()));
    } catch (CharacterCodingException e) {
      throw reader.problem("An envelope is UTF-8 text, and this is not. Export it again.");
    } catch (IOException | RuntimeException e) {
      throw reader.unreadable(e);
    }
  }

  private WritException unreadable(Exception e) {
    return problem(
        e instanceof WritException
            ? String.valueOf(e.getMessage())
            : "This cannot be read as an envelope: " + e.getMessage());
  }

  private Content read(Reader in) throws IOException {
    List<History> runs = new ArrayList<>();
    Set<Optional<String>> signers = new HashSet<>();
    for (Optional<JsonObject> header = Optional.of(next(in).orElse(JsonObject.EMPTY));
        header.isPresent();
        header = next(in)) {
      if (!runs.isEmpty() && !headerAfter(runs.get(runs.size() - 1)).equals(header)) {
        throw invalid("There is more after the envelope's last line.");
      }
      signers.add(readRun(header.get(), in, runs));
      if (signers.size() > 1) {
        throw invalid("The runs of this session are not all signed by one key.");
      }
    }
    artifacts.verify();
    return new Content(runs, signers.iterator().next(), artifacts);
  }

  private static Optional<JsonObject> headerAfter(History run) {
    return run.state()
        .session()
        .filter(SessionState::isContinued)
        .map(session -> header(run.state().setup().tenant(), session.part().next()));
  }

  /** Adds the run to the others, and returns its signer. */
  private Optional<String> readRun(JsonObject header, Reader in, List<History> runs)
      throws IOException {
    text = new SignedText();
    if (header.find("envelope").isEmpty()) {
      throw invalid(
          "Expected an envelope's header. Make an envelope with Run.export or 'writ export'.");
    } else if (header.get("envelope").asLong() > FORMAT) {
      throw invalid("A later version of Writ wrote this envelope. Upgrade Writ.");
    }
    Tenant tenant = Tenant.of(header.get("tenant").asText());
    RunId run = RunId.of(header.get("run").asText());
    if (!header.equals(header(tenant, run))) {
      throw invalid("The header was changed.");
    }
    History history = new History(tenant, run, Compiler::restore);
    JsonObject line = nextAfterSigned(in);
    while (line.find("head").isEmpty()) {
      if (!artifacts.read(line)) {
        history.read(line, maxEventBytes);
      }
      line = nextAfterSigned(in);
    }
    int events = history.links().size();
    if (events == 0) {
      throw invalid("The envelope has no events.");
    } else if (!SignedText.unsigned(line).equals(trailer(events, history.head()))) {
      throw invalid(
          "The last line does not match the %s events before it, so some were removed or it was changed."
              .formatted(events));
    }
    Optional<String> signer = text.verify(line);
    Verifications.in(history.state().calls().all()); // The fold leaves these unread until asked.
    runs.add(history);
    return signer;
  }

  /** Adds the line that was read last to the signed text, and reads the one that must follow it. */
  private JsonObject nextAfterSigned(Reader in) throws IOException {
    text.add(lastLine);
    return next(in)
        .orElseThrow(
            () -> invalid("The envelope ends without its last line, so it was cut short."));
  }

  /**
   * The next line that is not blank. Git and editors may add carriage returns and a byte-order
   * mark.
   */
  private Optional<JsonObject> next(Reader in) throws IOException {
    String text = "";
    for (boolean more = true; more && text.isBlank(); ) {
      lineNumber++;
      StringBuilder line = new StringBuilder();
      more = readLine(in, line);
      text = TextFile.withoutMark(line.toString());
    }
    lastLine = text.strip();
    return lastLine.isEmpty() ? Optional.empty() : Optional.of(Json.parse(text).asObject());
  }

  /** Returns false at the end of the file. The JDK's method has no limit on a line. */
  private boolean readLine(Reader in, StringBuilder line) throws IOException {
    while (buffer.hasRemaining() || refill(in)) {
      int end = buffer.position();
      while (end < buffer.limit() && buffer.get(end) != '\n') {
        end++;
      }
      line.append(buffer.array(), buffer.position(), end - buffer.position());
      if (line.length() > maxEventBytes) {
        throw invalid("The line is longer than the payload limit allows.");
      }
      buffer.position(Math.min(end + 1, buffer.limit()));
      if (end < buffer.limit()) {
        return true;
      }
    }
    return false;
  }

  private boolean refill(Reader in) throws IOException {
    int count = in.read(buffer.clear());
    buffer.flip();
    return count > 0;
  }

  private static WritException invalid(String message) {
    return new WritException(ErrorCode.INVALID_ENVELOPE, message);
  }

  private WritException problem(String message) {
    return new WritException(
        ErrorCode.INVALID_ENVELOPE, List.of(new Problem(source, lineNumber, 1, "", message)));
  }
}
