package dev.writ.documents;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.knowledge.DocumentPart;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.xml.sax.Attributes;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Turns Tika's XHTML into plain text for each part of one document. A blank line ends a paragraph,
 * a line is a table's row, and a tab parts its cells. Every event checks the limits, since a parser
 * can be stopped in no other way.
 */
final class PartCollector extends DefaultHandler {
  private static final Set<String> PARAGRAPHS =
      Set.of(
          "p", "h1", "h2", "h3", "h4", "h5", "h6", "table", "ul", "ol", "pre", "blockquote", "div");
  private static final Set<String> LINES = Set.of("br", "li", "dt", "dd");
  private static final Set<String> CELLS = Set.of("td", "th");
  private static final Pattern SPACE_IN_A_CELL = Pattern.compile("[\\t\\r\\n]");
  private static final Pattern BLANK_LINES = Pattern.compile("\\n[ \\t\\r]*+\\n\\s*\\n");

  private final String name;
  private final Layout layout;
  private final Duration limit;
  private final long begunNanos = System.nanoTime();
  private final List<DocumentPart> parts = new ArrayList<>();
  private final StringBuilder text = new StringBuilder();
  private String sheetName = "";
  private boolean inBody;
  private boolean inPart;
  private boolean awaitsSheetName;
  private boolean rowHasACell;
  private int openCells;
  private long characters;

  PartCollector(String name, Layout layout, Duration limit) {
    this.name = name;
    this.layout = layout;
    this.limit = limit;
  }

  @Override
  public void startElement(String uri, String element, String qualified, Attributes attributes) {
    checkLimits();
    if (element.equals("body")) {
      inBody = true;
    } else if (element.equals("div")
        && layout.beginsAt(String.valueOf(attributes.getValue("class")))) {
      // Notes and charts follow their slide's div, so a part lasts until the next one begins.
      if (inPart) {
        endPart();
      }
      inPart = true;
      awaitsSheetName = layout == Layout.SHEETS;
    } else if (CELLS.contains(element)) {
      append(openCells > 0 ? " " : rowHasACell ? "\t" : "");
      rowHasACell = true;
      openCells++;
    }
  }

  @Override
  public void endElement(String uri, String element, String qualified) {
    if (element.equals("h1") && awaitsSheetName) {
      sheetName = text.toString().strip();
      text.setLength(0);
      awaitsSheetName = false;
    } else if (CELLS.contains(element)) {
      openCells--;
    } else if (element.equals("tr") && openCells == 0) {
      rowHasACell = false;
      append("\n");
    } else if (LINES.contains(element) || PARAGRAPHS.contains(element)) {
      append(openCells > 0 ? " " : LINES.contains(element) ? "\n" : "\n\n");
    }
  }

  @Override
  public void characters(char[] buffer, int start, int length) {
    String piece = new String(buffer, start, length);
    append(openCells > 0 ? SPACE_IN_A_CELL.matcher(piece).replaceAll(" ") : piece);
  }

  /**
   * Tika's tabs and line ends around elements are replaced by ours. A space parts two words, and in
   * a PDF a line end parts two lines.
   */
  @Override
  public void ignorableWhitespace(char[] buffer, int start, int length) {
    boolean counts =
        length > 0
            && (buffer[start] == ' '
                || (buffer[start] == '\n' && layout == Layout.PAGES && openCells == 0));
    append(counts ? String.valueOf(buffer[start]) : "");
  }

  /** Tika does not name a mail's attachments, so one that it cannot read would leave no trace. */
  void beginAttachment(String fileName) {
    append("\n\n[attachment " + Json.from(fileName) + "]\n\n");
  }

  private void append(String piece) {
    characters += piece.length();
    checkLimits();
    if (inBody) {
      text.append(piece);
    }
  }

  void checkLimits() {
    if (Thread.currentThread().isInterrupted()) {
      throw Documents.refusal(ErrorCode.CANCELLED, name, "the call was stopped.");
    } else if (characters > Documents.MAX_CHARACTERS) {
      throw Documents.refusal(
          ErrorCode.LIMIT_EXCEEDED,
          name,
          "it has over " + Documents.MAX_CHARACTERS + " characters of text. Split the file.");
    } else if (System.nanoTime() - begunNanos > limit.toNanos()) {
      throw Documents.refusal(
          ErrorCode.TIMEOUT,
          name,
          "it takes over " + limit.toSeconds() + " seconds. Split the file.");
    }
  }

  private void endPart() {
    String tidy = BLANK_LINES.matcher(text).replaceAll("\n\n").stripTrailing();
    // The tabs of a first row with empty cells must stay, or its columns would shift.
    String lines = tidy.lines().dropWhile(String::isBlank).collect(Collectors.joining("\n"));
    parts.add(new DocumentPart(lines, layout.place(parts.size() + 1, sheetName)));
    text.setLength(0);
  }

  /** Ends the document. There is at least one part. */
  List<DocumentPart> parts() {
    endPart();
    return List.copyOf(parts);
  }
}
