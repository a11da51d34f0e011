package dev.writ.a2a;

import dev.writ.error.ErrorCode;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A file on its way into the artifact store, which would report the sender's faults as its own. */
final class Download extends InputStream {
  private final InputStream source;
  private final long limit;
  private long count;
  private @Nullable IOException broken;

  Download(InputStream source, long limit) {
    this.source = source;
    this.limit = limit;
  }

  /** Returns the digest. A file that is too large or cut off is not stored. */
  String store(String name, ToolCall call) throws IOException {
    try {
      return call.artifact(name, this);
    } catch (RuntimeException e) {
      if (count > limit) {
        throw ToolException.notApplied(
                "The file %s is larger than %s bytes. Raise maxFileBytes, and repair the run."
                    .formatted(Wire.brief(name), limit))
            .withCode(ErrorCode.LIMIT_EXCEEDED);
      } else if (broken != null) {
        throw broken;
      }
      throw e;
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int read;
    try {
      read = source.read(buffer, offset, length);
    } catch (IOException e) {
      broken = e;
      throw e;
    }
    count += Math.max(read, 0);
    if (count > limit) {
      throw new IOException("The file is too large.");
    }
    return read;
  }
}
