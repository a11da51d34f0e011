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
 *
 * <p>A file's content tells its format, but a text file that is named like one is never taken for
 * HTML or mail. A mail gives its headers, its body and the text of up to 200 attachments. Files
 * inside any other document are left out. A PDF's text comes in the order in which it was drawn. A
 * password is {@code password_needed}, and a damaged or unknown file is {@code tool_failed}.
 *
 * <p>Tika may copy a file to the temporary folder, and PDFBox keeps {@code .pdfbox.cache} in the
 * user's home folder. POI logs through Log4j, so add {@code log4j-to-slf4j} if the host has no
 * Log4j backend. This module is tested on the class path only.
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

  /**
   * {@code documents.read}, which stays inside the roots that {@code policy.files.read} grants.
   *
   * <p>An {@code artifact} in place of the {@code path} needs no grant or workspace. {@code
   * firstPage} and {@code lastPage} choose pages, slides or sheets, counted from 1. In {@code
   * text}, a line such as {@code [page 2]} begins each of those, and a table has tabs between its
   * cells. {@code pages} counts the whole file, and {@code sheets} names a workbook's sheets.
   */
  public static Tool<JsonValue> tool() {
    return TOOL;
  }

  /**
   * The reader that lets a dataset index these formats.
   *
   * <p>A passage never crosses a page, and has {@code page}, {@code slide} or {@code sheet} under
   * {@code about}.
   */
  public static DocumentReader reader() {
    return READER;
  }

  /** The reason is one or more sentences. */
  static ToolException refusal(ErrorCode code, String name, String reason) {
    return ToolException.notApplied("Cannot read '" + name + "': " + reason).withCode(code);
  }
}
