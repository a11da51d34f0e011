package dev.writ.packs;

import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.flow.Versions;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A pack whose files are in a folder, and whose manifest has been read. */
record PackValue(
    String name,
    String version,
    String digest,
    JsonObject source,
    Contents contents,
    Path folder,
    Flow flow)
    implements Pack {
  static final String MANIFEST = "pack.yaml";

  static PackValue open(Path folder, Contents contents, JsonObject source, Limits limits) {
    if (!contents.has(MANIFEST)) {
      throw Contents.invalid("It has no file " + MANIFEST + ".");
    }
    Flow flow = contents.manifest(folder, limits);
    String name =
        text(flow.toJson(), "name")
            .filter(Requirement::isName)
            .orElseThrow(
                () ->
                    Contents.invalid(
                        "Its " + MANIFEST + " needs a name of letters, digits, '_' and '-'."));
    String version =
        text(flow.toJson(), "version")
            .filter(Versions::isVersion)
            .orElseThrow(
                () ->
                    Contents.invalid(
                        "Its " + MANIFEST + " needs a semantic version, such as 1.2.0."));
    PackValue pack =
        new PackValue(name, version, contents.digest(), source, contents, folder, flow);
    pack.checkFiles(flow.toJson(), Path.of(MANIFEST), new HashSet<>(), limits);
    return pack;
  }

  @Override
  public String statement() {
    return identity().with("name", name).with("type", "writ.pack/1").toString();
  }

  @Override
  public List<JsonObject> signatures() {
    return contents.signatures().map(Signatures::parse).orElse(List.of());
  }

  @Override
  public List<JsonObject> bundles() {
    return Signatures.bundles(this);
  }

  /** What the plan records. The source is left out, so that a mirror gives the same plan. */
  JsonObject identity() {
    return Json.object().with("version", version).with("digest", digest);
  }

  /** A flow in a file that the digest leaves out could change under a lock and a signature. */
  private void checkFiles(JsonValue body, Path holder, Set<Path> seen, Limits limits) {
    if (!(body instanceof JsonObject object
        && object.members().get("flows") instanceof JsonObject flows)) {
      return;
    }
    for (JsonValue entry : flows.members().values()) {
      Optional<Path> file =
          text(entry, "file").map(path -> Requirement.path(holder.resolveSibling(""), path));
      if (file.isEmpty()) {
        checkFiles(entry, holder, seen, limits);
      } else if (!contents.has(Contents.name(file.get()))) {
        throw Contents.invalid(
            "%s names the flow %s, which is not one of the pack's files. Hidden files do not count."
                .formatted(holder, file.get()));
      } else if (seen.add(file.get())) {
        checkFiles(contents.flow(folder, file.get(), limits), file.get(), seen, limits);
      }
    }
  }

  private static Optional<String> text(JsonValue holder, String key) {
    return holder instanceof JsonObject object
            && object.members().get(key) instanceof JsonString text
        ? Optional.of(text.value())
        : Optional.empty();
  }

  @Override
  public String toString() {
    return name + " " + version + " (" + digest + ")";
  }
}
