package dev.writ.documents;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.knowledge.DocumentPart;
import dev.writ.knowledge.DocumentReader;
import dev.writ.local.ReadableFiles;
import dev.writ.policy.Authority;
import dev.writ.spi.TextFile;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Resolver;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.stream.Collectors;

/** {@code documents.read}. */
record ReadDocument(DocumentReader reader) {
  private static final String INPUT =
      """
      {"type": "object", "additionalProperties": false,
       "properties": {
         "path": {"type": "string", "minLength": 1, "description": "The file, relative to the workspace."},
         "artifact": {"type": "string", "minLength": 1,
           "description": "In place of path: the digest of an attachment, or of a file that a tool has stored."},
         "firstPage": {"type": "integer", "minimum": 1, "maximum": 1000000,
           "description": "The first page, slide or sheet to read. Default: 1."},
         "lastPage": {"type": "integer", "minimum": 1, "maximum": 1000000,
           "description": "The last one to read. Default: the end."}}}
      """;
  private static final String OUTPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["text", "pages", "sheets"],
       "properties": {
         "text": {"type": "string", "description": "The text, with a heading for each page, slide or sheet."},
         "pages": {"type": "integer",
           "description": "How many pages, slides or sheets the whole file has, or 1 if its format has none."},
         "sheets": {"type": "array", "items": {"type": "string"}, "description": "The names of a workbook's sheets."}}}
      """;

  static Tool<JsonValue> tool(DocumentReader reader) {
    return Tool.of(
            "documents.read", EffectKind.READ, Json.parse(INPUT), new ReadDocument(reader)::read)
        .description(
            "Reads the text of a PDF, Word, Excel, PowerPoint, HTML, mail, CSV or text file.")
        .returns(Json.parse(OUTPUT))
        // A parser that does not stop at its own limit would not stop the next time either.
        .timeout(Documents.MAX_TIME.multipliedBy(2))
        .maxDispatches(1)
        .resolver(new PathOrArtifact(ReadableFiles.resolver()))
        .simulate(input -> result("", List.of()));
  }

  private JsonValue read(JsonValue input, ToolCall call) throws IOException {
    JsonObject given = input.asObject();
    boolean stored = given.find("artifact").isPresent();
    String path = given.get(stored ? "artifact" : "path").asText();
    List<DocumentPart> parts =
        parts(
            path,
            stored ? artifact(path, call) : ReadableFiles.read(path, call, Documents.MAX_BYTES));
    long first = given.find("firstPage").map(JsonValue::asLong).orElse(1L);
    long last =
        Math.min(
            given.find("lastPage").map(JsonValue::asLong).orElse(Long.MAX_VALUE), parts.size());
    if (first > last) {
      throw Documents.refusal(
          ErrorCode.INVALID_INPUT,
          path,
          "firstPage must not be after lastPage, or after the file's last page, which is "
              + parts.size()
              + ".");
    }
    JsonValue result =
        result(
            parts.stream()
                .limit(last)
                .skip(first - 1)
                .map(ReadDocument::show)
                .collect(Collectors.joining("\n\n")),
            parts);
    if (result.byteSize() > call.maxResultBytes()) {
      throw Documents.refusal(
          ErrorCode.LIMIT_EXCEEDED,
          path,
          "its text has %s bytes, and a result may have %s. Read fewer of its %s pages at a time, or split the file."
              .formatted(result.byteSize(), call.maxResultBytes(), parts.size()));
    }
    return result;
  }

  private static byte[] artifact(String digest, ToolCall call) throws IOException {
    try (InputStream in = call.openArtifact(digest)) {
      byte[] bytes = in.readNBytes(Documents.MAX_BYTES + 1);
      if (bytes.length > Documents.MAX_BYTES) {
        throw Documents.refusal(
            ErrorCode.LIMIT_EXCEEDED,
            digest,
            "it has more than " + Documents.MAX_BYTES + " bytes. Split the file.");
      }
      return bytes;
    }
  }

  private List<DocumentPart> parts(String path, byte[] bytes) throws InterruptedIOException {
    try {
      return reader
          .read(path, bytes)
          .or(
              () ->
                  TextFile.detect(bytes)
                      .map(
                          text ->
                              List.of(
                                  new DocumentPart(TextFile.withoutMark(text), JsonObject.EMPTY))))
          .orElseThrow(
              () ->
                  Documents.refusal(
                      ErrorCode.TOOL_FAILED,
                      path,
                      "it is no PDF, Word, Excel, PowerPoint, HTML, mail or text file. Text in a picture cannot be read."));
    } catch (WritException e) {
      // A call that a shutdown cut short must be sent again, and not be recorded as failed.
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("Interrupted while reading " + path);
      }
      throw e;
    }
  }

  private static String show(DocumentPart part) {
    return part.place().members().entrySet().stream()
        .findFirst()
        .map(
            place ->
                "[%s %s]\n%s"
                    .formatted(
                        place.getKey(),
                        place.getValue(),
                        part.text().isEmpty()
                            ? "(No text. It is blank, or a picture.)"
                            : part.text()))
        .orElse(part.text());
  }

  private static JsonValue result(String text, List<DocumentPart> parts) {
    return Json.object()
        .with("text", text)
        .with("pages", parts.size())
        .with(
            "sheets", parts.stream().flatMap(part -> part.place().find("sheet").stream()).toList());
  }

  /** A path needs a grant. An artifact needs none, since a run can open only its own. */
  private record PathOrArtifact(Resolver<JsonValue> paths) implements Resolver<JsonValue> {
    @Override
    public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned)
        throws Exception {
      boolean byPath = input.asObject().find("path").isPresent();
      if (byPath == input.asObject().find("artifact").isPresent()) {
        throw new WritException(ErrorCode.INVALID_INPUT, "Give either 'path' or 'artifact'.");
      }
      // Without a workspace nothing was pinned, and pinning now says that a path needs one.
      return byPath
          ? paths.resolve(input, authority, pinned == JsonNull.NULL ? paths.pin(authority) : pinned)
          : input;
    }

    @Override
    public JsonValue pin(Authority authority) throws Exception {
      return authority.workspace().isPresent() ? paths.pin(authority) : JsonNull.NULL;
    }
  }
}
