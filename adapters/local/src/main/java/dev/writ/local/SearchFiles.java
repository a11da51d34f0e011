package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.spi.TextFile;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * {@code files.search}. An instance collects the result of one call. Stored runs pin its
 * descriptions, which therefore name only UTF-8.
 */
final class SearchFiles {
  private static final int MAX_MATCHES = 1000;
  private static final int MAX_SKIPPED = 100;
  private static final String MORE = "… and %s more";
  private static final int MAX_LINE_CHARS = 500;
  private static final String INPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["text"],
       "properties": {
         "text": {"type": "string", "minLength": 1, "maxLength": 400,
                  "description": "Literal, case-sensitive text within one line. Not a pattern."},
         "path": {"type": "string", "minLength": 1,
                  "description": "A folder, searched with its subfolders, or a file. Default: the workspace."},
         "glob": {"type": "string", "minLength": 1, "maxLength": 256,
                  "description": "Only names that match, such as *.{md,txt}, or paths below the folder, such as src/**/*.java."}}}
      """;
  private static final String OUTPUT =
      """
      {"type": "object", "additionalProperties": false,
       "required": ["matches", "truncated", "skipped"],
       "properties": {
         "matches": {"type": "array", "items": {
           "type": "object", "additionalProperties": false, "required": ["path", "line", "text"],
           "properties": {
             "path": {"type": "string", "description": "Relative to the workspace."},
             "line": {"type": "integer", "description": "Counted from 1."},
             "text": {"type": "string",
                      "description": "The line, or 500 characters around the match with … at each cut."}}}},
         "truncated": {"type": "boolean",
                       "description": "True if the result was full before the search ended. Narrow it."},
         "skipped": {"type": "array", "items": {"type": "string"},
                     "description": "Files that were too large or could not be opened."}}}
      """;

  static final Tool<JsonValue> TOOL =
      Tool.of("files.search", EffectKind.READ, Json.parse(INPUT), SearchFiles::search)
          .description(
              "Finds lines in UTF-8 text files, sorted by path and line. Skips binary files and links.")
          .returns(Json.parse(OUTPUT))
          .maxDispatches(Workspace.DISPATCHES)
          .resolver(new PathResolver(Grant.FILES_READ))
          .simulate(input -> new SearchFiles("", 0, UnaryOperator.identity()).result());

  private final String wanted;
  private final int maxBytes;
  private final UnaryOperator<String> mask;
  private final List<JsonValue> matches = new ArrayList<>();

  /** Files that may well hold a match, so they are named before the binary files and links. */
  private final List<String> unread = new ArrayList<>();

  private final List<String> notText = new ArrayList<>();
  private boolean truncated;
  private long bytes;

  private SearchFiles(String wanted, int maxBytes, UnaryOperator<String> mask) {
    this.wanted = wanted;
    this.maxBytes = maxBytes;
    this.mask = mask;
    this.bytes = result().byteSize();
  }

  private static JsonValue search(JsonValue input, ToolCall call) throws IOException {
    JsonObject given = input.asObject();
    String wanted = given.get("text").asText();
    if (wanted.contains("\n") || wanted.contains("\r")) {
      throw Refusals.of(ErrorCode.INVALID_INPUT, "The text to search for must be within one line.");
    }
    Workspace workspace = Workspace.of(call);
    Path start = workspace.locate(given.get("path").asText());
    String glob = given.find("glob").map(JsonValue::asText).orElse("*");
    SearchFiles search = new SearchFiles(wanted, call.maxResultBytes(), call::mask);
    for (FileTree.Item item : FileTree.find(workspace, start, glob, true)) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("Interrupted while searching " + item.name());
      } else if (!item.attributes().isDirectory() && !search.truncated) {
        search.scan(item);
      }
    }
    return search.result();
  }

  private void scan(FileTree.Item file) throws IOException {
    if (!file.attributes().isRegularFile()) {
      notText.add(file.name());
      return;
    } else if (file.attributes().size() > maxBytes) {
      unread.add(file.name());
      return;
    }
    try {
      Optional<String> text = TextFile.detect(ReadableFiles.bytes(file.path(), maxBytes));
      if (text.isEmpty()) {
        notText.add(file.name());
      } else if (text.get().contains(wanted)) {
        scan(file.name(), TextFile.withoutMark(text.get()));
      }
    } catch (IOException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e;
      }
      unread.add(file.name());
    }
  }

  private void scan(String name, String text) {
    // A line that is missing here is part of a secret that spans lines, however short it is.
    Set<String> shown =
        mask.apply(text).lines().filter(line -> line.contains(wanted)).collect(Collectors.toSet());
    Iterator<String> lines = text.lines().iterator();
    for (int number = 1; lines.hasNext() && !truncated; number++) {
      String raw = lines.next();
      // Masked before the cut, which could halve a secret, and before the match, which could spell
      // one out.
      String line = raw.contains(wanted) ? mask.apply(raw) : raw;
      if (shown.contains(line)) {
        add(Json.object().with("path", name).with("line", number).with("text", excerpt(line)));
      }
    }
  }

  private String excerpt(String line) {
    int length = line.codePointCount(0, line.length());
    if (length <= MAX_LINE_CHARS) {
      return line;
    }
    int margin = (MAX_LINE_CHARS - wanted.codePointCount(0, wanted.length())) / 2;
    int match = line.codePointCount(0, line.indexOf(wanted));
    int from =
        line.offsetByCodePoints(0, Math.max(0, Math.min(match - margin, length - MAX_LINE_CHARS)));
    int to = line.offsetByCodePoints(from, MAX_LINE_CHARS);
    return (from > 0 ? "…" : "") + line.substring(from, to) + (to < line.length() ? "…" : "");
  }

  private void add(JsonValue match) {
    bytes += match.byteSize() + 1;
    // A tenth of the result is kept for the names of skipped files.
    if (bytes > maxBytes - maxBytes / 10 || matches.size() == MAX_MATCHES) {
      truncated = true;
    } else {
      matches.add(match);
    }
  }

  /**
   * A folder of pictures must neither end the search nor fill its result, so the rest are counted.
   */
  private List<String> skipped() {
    List<String> all = Stream.concat(unread.stream(), notText.stream()).toList();
    List<String> named = new ArrayList<>();
    long room = maxBytes / 10L - MORE.length() - 16;
    for (String name : all) {
      room -= Json.from(name).byteSize() + 1;
      if (room < 0 || named.size() == MAX_SKIPPED) {
        named.add(MORE.formatted(all.size() - named.size()));
        break;
      }
      named.add(name);
    }
    return named;
  }

  private JsonValue result() {
    return Json.object()
        .with("matches", matches)
        .with("truncated", truncated)
        .with("skipped", skipped());
  }
}
