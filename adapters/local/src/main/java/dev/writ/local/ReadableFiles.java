package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.tool.Resolver;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * For a tool of your own that reads the file named by its input's {@code path}, under the same
 * grants and checks as {@code files.read}.
 */
public final class ReadableFiles {
  private ReadableFiles() {}

  /**
   * The tool's {@linkplain Tool#resolver resolver}, which holds the path to {@code
   * policy.files.read}.
   */
  public static Resolver<JsonValue> resolver() {
    return new PathResolver(Grant.FILES_READ);
  }

  /**
   * The bytes of a regular file.
   *
   * @param path the input's {@code path}, as the {@link #resolver} left it
   * @throws ToolException {@code not_found}, {@code denied}, {@code tool_failed}, or {@code
   *     limit_exceeded} before anything is read
   * @throws IOException if the thread is interrupted
   */
  public static byte[] read(String path, ToolCall call, int maxBytes) throws IOException {
    Path file = Workspace.of(call).locate(path);
    try {
      var attributes =
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (!attributes.isRegularFile()) {
        throw new IOException(
            attributes.isDirectory()
                ? "it is a folder; use files.list"
                : "it is not a regular file");
      } else if (attributes.size() > maxBytes) {
        throw Refusals.of(
            ErrorCode.LIMIT_EXCEEDED,
            "Cannot read '%s': it has %s bytes, and the limit is %s. Split the file."
                .formatted(path, attributes.size(), maxBytes));
      }
      return bytes(file, maxBytes);
    } catch (IOException e) {
      throw Refusals.cannot("read", path, e);
    }
  }

  /**
   * The limit matters only for a file that grows, or misstates its size, after the caller has
   * looked at it.
   */
  static byte[] bytes(Path file, int maxBytes) throws IOException {
    try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      byte[] bytes = in.readNBytes(maxBytes);
      if (in.read() >= 0) {
        throw new IOException("it has more than " + maxBytes + " bytes");
      }
      return bytes;
    }
  }
}
