package dev.writ.core.eval;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.eval.Finding;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.spi.AtomicFile;
import dev.writ.spi.LogFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The file from which an evaluation resumes. Its first record says which evaluation it belongs to,
 * and each further one is a trial. A record that a crash cut short is dropped.
 */
final class TrialLog implements AutoCloseable {
  private static final int FORMAT = 1;

  private final Path path;
  private final LogFile file;
  private final Map<String, TrialValue> judged = new HashMap<>();
  private final List<TrialValue> earlier = new ArrayList<>();
  private long end;

  private TrialLog(Path path, LogFile file) {
    this.path = path;
    this.file = file;
  }

  static TrialLog open(Path path, String evaluation) {
    try {
      AtomicFile.createFolders(requireNonNull(path.toAbsolutePath().getParent()));
      TrialLog log = new TrialLog(path, LogFile.open(path));
      try {
        log.read(Json.object().with("eval", FORMAT).with("of", evaluation));
        return log;
      } catch (IOException | RuntimeException e) {
        log.close();
        throw e;
      }
    } catch (IOException e) {
      throw unusable(path, e);
    }
  }

  private void read(JsonObject header) throws IOException {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(path))) {
      for (Optional<byte[]> next = LogFile.next(in); next.isPresent(); next = LogFile.next(in)) {
        JsonObject record = Json.parse(new String(next.get(), StandardCharsets.UTF_8)).asObject();
        if (end > 0) {
          remember(record.get("key").asText(), new TrialValue(record.get("trial").asObject()));
        } else if (!record.equals(header)) {
          throw new WritException(
              ErrorCode.RUN_CONFLICT,
              "The file %s holds an evaluation of another flow, agent or model, or with other rules, stand-ins or judges. Delete it, or name another."
                  .formatted(path));
        }
        end += LogFile.OVERHEAD + next.get().length;
      }
    }
    if (end > 0) {
      file.truncate(end);
    } else if (Files.size(path) > 0) {
      throw new StreamCorruptedException("It holds something else");
    } else {
      append(header);
    }
  }

  private void remember(String key, TrialValue trial) {
    earlier.add(trial);
    if (trial.findings().stream()
        .noneMatch(finding -> finding.kind().equals(Finding.Kind.NOT_JUDGED))) {
      judged.put(key, trial);
    }
  }

  /** Every trial that the file had when it was opened. Each has been paid for. */
  List<TrialValue> earlier() {
    return earlier;
  }

  /** The trial with this key, unless it has to be run again. */
  Optional<TrialValue> find(String key) {
    return Optional.ofNullable(judged.get(key));
  }

  void add(String key, TrialValue trial) {
    try {
      append(Json.object().with("key", key).with("trial", trial));
    } catch (IOException e) {
      throw unusable(path, e);
    }
  }

  private void append(JsonObject record) throws IOException {
    end += file.write(end, record.toString().getBytes(StandardCharsets.UTF_8));
    file.sync();
  }

  private static WritException unusable(Path path, IOException cause) {
    return new WritException(
        ErrorCode.INVALID_INPUT,
        "The file %s cannot keep an evaluation's trials: %s. Name another."
            .formatted(path, cause.getMessage()),
        cause);
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw unusable(path, e);
    }
  }
}
