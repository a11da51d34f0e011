package dev.writ.duckdb;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.Objects;
import java.util.regex.Pattern;

/** Turns DuckDB's failures, which differ only in their text, into codes and advice. */
final class Errors {
  private static final Pattern LOCKED =
      Pattern.compile(
          "Could not set lock on file|same database file with a different configuration");
  private static final Pattern TOO_NEW =
      Pattern.compile("database file with (storage )?version number");
  private static final Pattern DAMAGED =
      Pattern.compile(
          "Corrupt (database|WAL) file|Could not read enough bytes|not a valid DuckDB database"
              + "|Serialization Error|Data Corruption Error");

  private Errors() {}

  /** Explains a failure to do something, such as "open" or "read run r1 from", to the store. */
  static WritException explain(Folder folder, String action, Throwable cause) {
    String text = firstLine(cause);
    if (LOCKED.matcher(text).find()) {
      return new WritException(
          ErrorCode.STORE_LOCKED,
          "Something other than Writ has %s open. Close it and try again. %s."
              .formatted(folder.database(), text),
          cause);
    }
    if (TOO_NEW.matcher(text).find()) {
      return folder.tooNew("its file needs a later DuckDB");
    }
    if (DAMAGED.matcher(text).find()) {
      return folder.corrupt(text, cause);
    }
    return new WritException(
        ErrorCode.STORE_FAILED,
        "Could not %s the store in %s: %s. Check its disk and permissions, then reopen it."
            .formatted(action, folder.path(), text),
        cause);
  }

  /** The same failure with this thread's stack. */
  static WritException again(WritException failure) {
    return new WritException(failure.code(), failure.failure().message(), failure.getCause());
  }

  static WritException nativeLibrary(LinkageError error) {
    Throwable reason = error;
    for (Throwable next = error; next != null; next = next.getCause()) {
      reason = next;
    }
    return new WritException(
        ErrorCode.STORE_FAILED,
        """
        DuckDB's native library did not load on %s %s: %s. It is unpacked into %s, which must be \
        writable and not mounted noexec: start Java with -Djava.io.tmpdir=FOLDER to choose another \
        place. It runs on Linux with glibc (x86-64 or ARM64), macOS on ARM64 and Windows on x86-64: \
        instead of Alpine or another musl image, use one based on Debian or Ubuntu."""
            .formatted(
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                firstLine(reason),
                System.getProperty("java.io.tmpdir")),
        error);
  }

  /** DuckDB's later lines quote the statement or give a native stack trace. */
  static String firstLine(Throwable cause) {
    String message = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    return message.lines().findFirst().orElse("").replaceFirst("[.!]$", "");
  }
}
