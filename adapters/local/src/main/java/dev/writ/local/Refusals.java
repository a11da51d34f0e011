package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;

/** Failures that are known to have changed nothing. */
final class Refusals {
  private Refusals() {}

  static ToolException of(ErrorCode code, String message) {
    return ToolException.notApplied(message).withCode(code);
  }

  /**
   * Explains a failure of the file system.
   *
   * @throws IOException the cause itself if it only echoes an interrupt, as the call may then be
   *     sent again
   */
  static ToolException cannot(String verb, String name, IOException cause) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw cause;
    }
    return of(
        cause instanceof NoSuchFileException ? ErrorCode.NOT_FOUND : ErrorCode.TOOL_FAILED,
        "Cannot " + verb + " '" + name + "': " + reason(cause) + ".");
  }

  /** The JDK's message is often the path alone, with the reason in the exception's class. */
  static String reason(Exception cause) {
    if (cause instanceof NoSuchFileException) {
      return "it does not exist";
    } else if (cause instanceof AccessDeniedException) {
      return "the operating system denies access";
    } else if (cause instanceof FileAlreadyExistsException) {
      return "a file is in the way";
    } else if (cause instanceof FileSystemException known && known.getReason() != null) {
      return known.getReason();
    } else if (cause instanceof InvalidPathException invalid) {
      return invalid.getReason();
    }
    return String.valueOf(cause.getMessage());
  }
}
