package dev.writ.documents;

import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.DocumentReader;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.time.Duration;

/**
 * Reads PDF, Word, Excel, PowerPoint, RTF, HTML and mail files with Apache Tika, in this process. A
 * file may have 32 MiB, give 8 million characters and take a minute. There is no OCR.
 */
public final class Documents {
  static final int MAX_BYTES = 32 << 20;
  static final int MAX_CHARACTERS = 8_000_000;
  static final Duration MAX_TIME = Duration.ofMinutes(1);

  /** A document has only pictures, as a scan does, or is empty. */
  static final ErrorCode NO_TEXT = new ErrorCode("no_text");

  static final ErrorCode PASSWORD_NEEDED = new ErrorCode("password_needed");

  /** Tika is loaded by the first file, and not by a host that only registers the tool. */
  private static final DocumentReader READER =
      (name, bytes) -> TikaDocuments.read(name, bytes, MAX_TIME);

  private static final Tool<JsonValue> TOOL = ReadDocument.tool(READER);

  private Documents() {}

  /** {@code documents.read}, which stays inside the roots that {@code policy.files.read} grants. */
  public static Tool<JsonValue> tool() {
    return TOOL;
  }

  /** The reader that lets a dataset index these formats. */
  public static DocumentReader reader() {
    return READER;
  }

  /** The reason is one or more sentences. */
  static ToolException refusal(ErrorCode code, String name, String reason) {
    return ToolException.notApplied("Cannot read '" + name + "': " + reason).withCode(code);
  }
}
