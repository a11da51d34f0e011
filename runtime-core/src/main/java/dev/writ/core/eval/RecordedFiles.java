package dev.writ.core.eval;

import dev.writ.Runs;
import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.run.Attachment;
import dev.writ.run.Run;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The pictures and documents that the recorded model was shown, in the store of a trial. */
final class RecordedFiles {
  private final Runs trial;
  private final Set<String> digests = ConcurrentHashMap.newKeySet();

  RecordedFiles(Runs trial) {
    this.trial = trial;
  }

  /**
   * Copies those of one run.
   *
   * @throws WritException if the recording lacks one, since a model that saw less would be judged
   *     unfairly
   */
  void copy(Run run, Source source) {
    List<Attachment> shown =
        run.effects().stream()
            .filter(call -> call.tool().startsWith(Signature.MODEL))
            .flatMap(call -> Attachment.in(call.input()).stream())
            .filter(file -> file.showsPicture() || file.showsPdf())
            .filter(file -> digests.add(file.artifact()))
            .toList();
    if (shown.isEmpty()) {
      return;
    }
    Function<String, InputStream> recording = source.artifacts().apply(run.id());
    for (Attachment file : shown) {
      try (InputStream content = recording.apply(file.artifact())) {
        trial.attach(file.name(), file.mediaType(), content);
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }
  }

  /**
   * Has the call store the files in its result, as the recorded call did, and returns the result.
   */
  JsonValue storedBy(ToolCall call, JsonValue result) {
    for (Attachment file : Attachment.in(result)) {
      if (digests.contains(file.artifact())) {
        try (InputStream content = trial.artifact(file.artifact())) {
          call.artifact(file.name(), content);
        } catch (IOException e) {
          throw unreadable(file, e);
        }
      }
    }
    return result;
  }

  private static WritException unreadable(Attachment file, IOException e) {
    return new WritException(
        ErrorCode.STORE_FAILED,
        "The file " + file.name() + " could not be read: " + e.getMessage(),
        e);
  }
}
