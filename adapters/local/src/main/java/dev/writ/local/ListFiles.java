package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/**
 * {@code files.list}. A listing is whole or refused, since a flow would act on a part as if whole.
 */
final class ListFiles {
  private static final int MAX_ENTRIES = 10_000;
  private static final String INPUT =
      """
      {"type": "object", "additionalProperties": false,
       "properties": {
         "path": {"type": "string", "minLength": 1,
                  "description": "The folder, relative to the workspace. Default: the workspace."},
         "glob": {"type": "string", "minLength": 1, "maxLength": 256,
                  "description": "Only names that match, such as *.{md,txt}, or paths below the folder, such as src/**/*.java."},
         "recursive": {"type": "boolean",
                       "description": "Whether to enter subfolders. Default: only if the glob has / or **."}}}
      """;
  private static final String OUTPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["entries"],
       "properties": {
         "entries": {"type": "array", "items": {
           "type": "object", "additionalProperties": false, "required": ["path", "type"],
           "properties": {
             "path": {"type": "string", "description": "Relative to the workspace."},
             "type": {"type": "string", "enum": ["file", "folder", "link", "other"],
                      "description": "A link is listed and never followed."},
             "size": {"type": "integer", "description": "In bytes; only for a file."}}}}}}
      """;

  static final Tool<JsonValue> TOOL =
      Tool.of("files.list", EffectKind.READ, Json.parse(INPUT), ListFiles::list)
          .description("Lists a folder, sorted by path. Fails if more than 10,000 entries match.")
          .returns(Json.parse(OUTPUT))
          .maxDispatches(Workspace.DISPATCHES)
          .resolver(new PathResolver(Grant.FILES_READ))
          .simulate(input -> Json.object().with("entries", List.of()));

  private ListFiles() {}

  private static JsonValue list(JsonValue input, ToolCall call) throws IOException {
    JsonObject given = input.asObject();
    String name = given.get("path").asText();
    String glob = given.find("glob").map(JsonValue::asText).orElse("*");
    boolean recursive =
        given
            .find("recursive")
            .map(JsonValue::asBoolean)
            .orElse(glob.contains("/") || glob.contains("**"));
    Workspace workspace = Workspace.of(call);
    Path folder = workspace.locate(name);
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw ToolException.notApplied("Cannot list '" + name + "': it is not a folder.");
    }
    List<FileTree.Item> items = FileTree.find(workspace, folder, glob, recursive);
    JsonValue result =
        Json.object()
            .with("entries", items.stream().limit(MAX_ENTRIES).map(ListFiles::entry).toList());
    if (items.size() > MAX_ENTRIES || result.byteSize() > call.maxResultBytes()) {
      throw Refusals.of(
          ErrorCode.LIMIT_EXCEEDED,
          "Cannot list '"
              + name
              + "': "
              + items.size()
              + " entries match, and a listing may have "
              + MAX_ENTRIES
              + " in "
              + call.maxResultBytes()
              + " bytes. Narrow the path or the glob.");
    }
    return result;
  }

  private static JsonValue entry(FileTree.Item item) {
    BasicFileAttributes attributes = item.attributes();
    JsonObject entry = Json.object().with("path", item.name());
    if (attributes.isRegularFile()) {
      return entry.with("type", "file").with("size", attributes.size());
    } else if (attributes.isSymbolicLink()) {
      return entry.with("type", "link");
    }
    return entry.with("type", attributes.isDirectory() ? "folder" : "other");
  }
}
