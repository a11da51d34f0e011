package dev.writ.retrieval;

import dev.writ.admin.Sealer;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * How the logs of a memory are encrypted.
 *
 * @param sealer null if they are not
 * @param converts whether a log in the clear may be read, in order to encrypt it
 */
record Cover(@Nullable Sealer sealer, boolean converts) {
  static final Cover NONE = new Cover(null, false);

  /** In a memory's folder, keeps a store without the key from beginning a log in the clear. */
  static final String MARKER = "encrypted";

  /** What opens a log, which is null if that is in the clear. */
  @Nullable Sealer toRead(Path log, boolean sealed) {
    if (sealed && sealer == null) {
      throw keyless(log);
    } else if (!sealed && sealer != null && !converts) {
      throw ToolException.notApplied(
              log
                  + " is in the clear, in an encrypted memory. Encrypt it with LuceneMemory.reseal or 'writ encrypt'.")
          .withCode(ErrorCode.STORE_KEY);
    }
    return sealed ? sealer : null;
  }

  /** Marks the folder as encrypted, or refuses one that is if there is no key. */
  void claim(Path folder) throws IOException {
    Path marker = folder.resolve(MARKER);
    if (sealer == null && Files.exists(marker)) {
      throw keyless(folder);
    } else if (sealer != null && Files.notExists(marker)) {
      Files.write(marker, new byte[0]);
      IOUtils.fsync(folder, true);
    }
  }

  /** Whether the first keys are the second, or follow them by rotations. */
  static boolean opens(Sealer reader, Sealer writer) {
    try {
      return reader.equals(writer)
          || reader.open(MARKER, writer.seal(MARKER, new byte[0])).length == 0;
    } catch (WritException otherKeys) {
      return false;
    }
  }

  private static ToolException keyless(Path path) {
    return ToolException.notApplied(
            path
                + " is encrypted. Open the memory with its store's key, by LuceneMemory.encryptedBy.")
        .withCode(ErrorCode.STORE_KEY);
  }
}
