package dev.writ.packs;

import dev.writ.error.ErrorCode;
import dev.writ.error.Problem;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Versions;
import dev.writ.http.Http;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One entry of a manifest's {@code packs}.
 *
 * @param source the entry without its version
 */
record Requirement(String name, Kind kind, JsonObject source, Optional<String> version) {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_-]{0,127}");
  private static final Pattern WEB = Pattern.compile("(?i)https?://");

  /** Also the {@code user@host:path} of SSH. One letter before a colon is a drive. */
  private static final Pattern OTHER_URL = Pattern.compile("[^/\\\\]{2,}:");

  /** A kind of source, named by the key that says where it is. */
  enum Kind {
    PATH("path", List.of("path", "version")),
    GIT("git", List.of("git", "commit", "folder", "version")),
    ARCHIVE("archive", List.of("archive", "digest", "folder", "version"));

    final String key;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<String> keys;

    Kind(String key, List<String> keys) {
      this.key = key;
      this.keys = keys;
    }
  }

  /** Reads every entry, and reports the problems of all at once. */
  static List<Requirement> of(Flow flow, Path file) {
    JsonValue section =
        flow.toJson() instanceof JsonObject manifest
            ? manifest.find("packs").orElse(JsonObject.EMPTY)
            : JsonObject.EMPTY;
    if (!(section instanceof JsonObject entries)) {
      throw new WritException(
          ErrorCode.INVALID_MANIFEST,
          List.of(
              new Problem(
                  file.toString(),
                  0,
                  0,
                  "packs",
                  "Expected a mapping of packs by name, found " + section.type() + ".")));
    }
    List<Requirement> all = new ArrayList<>();
    List<Problem> problems = new ArrayList<>();
    entries
        .members()
        .forEach(
            (name, entry) -> {
              try {
                all.add(read(name, entry.asObject()));
              } catch (WritException e) {
                problems.add(
                    new Problem(file.toString(), 0, 0, "packs." + name, e.failure().message()));
              }
            });
    if (!problems.isEmpty()) {
      throw new WritException(ErrorCode.INVALID_MANIFEST, problems);
    }
    return all;
  }

  private static Requirement read(String name, JsonObject entry) {
    List<Kind> kinds =
        Stream.of(Kind.values()).filter(kind -> entry.find(kind.key).isPresent()).toList();
    expect(isName(name), "a name of up to 128 letters, digits, '_' and '-'");
    expect(kinds.size() == 1, "exactly one of 'path', 'git' and 'archive'");
    Kind kind = kinds.get(0);
    entry
        .members()
        .forEach(
            (key, value) -> {
              expect(
                  kind.keys.contains(key), "only the keys " + kind.keys + ", found '" + key + "'");
              expect(
                  value instanceof JsonString text && !text.value().isBlank(),
                  "text for '" + key + "'. Quote it if it looks like a number");
            });
    Requirement read =
        new Requirement(
            name, kind, entry.with("version", null), entry.find("version").map(JsonValue::asText));
    expect(
        read.version.stream().allMatch(Versions::isRequirement),
        "a version such as 1.2.0, or a range such as ^1.2.0");
    expect(
        kind != Kind.GIT || read.text("commit").matches("[0-9a-f]{40}"),
        "a 'commit' of 40 lower-case hexadecimal digits. A branch or a tag can move, so neither will do");
    expect(
        kind != Kind.ARCHIVE || read.text("digest").matches("sha256:[0-9a-f]{64}"),
        "the archive's 'digest': sha256: and the 64 digits that sha256sum prints");
    expect(
        read.folder().isEmpty()
            || Stream.of(read.folder().split("/", -1)).noneMatch(Set.of("", ".", "..")::contains),
        "a 'folder' such as packs/review, with no '.' or '..' in it");
    read.url().ifPresent(Http::grantsFor);
    expect(
        read.url().isPresent() || !OTHER_URL.matcher(read.location()).lookingAt(),
        kind == Kind.PATH
            ? "a path. A URL goes under 'git' or 'archive'"
            : "a path, or a URL that starts with https:// or http://");
    return read;
  }

  static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  /** A path as a manifest wrote it, from a folder. */
  static Path path(Path folder, String text) {
    try {
      return folder.resolve(text).normalize();
    } catch (InvalidPathException e) {
      throw new WritException(
          ErrorCode.INVALID_MANIFEST, "Expected a path: " + e.getReason() + ".");
    }
  }

  String location() {
    return text(kind.key);
  }

  /** Where it is fetched from, unless it is on this machine. */
  Optional<URI> url() {
    try {
      return kind != Kind.PATH && WEB.matcher(location()).lookingAt()
          ? Optional.of(new URI(location()))
          : Optional.empty();
    } catch (URISyntaxException e) {
      throw new WritException(ErrorCode.INVALID_MANIFEST, "Expected a URL: " + e.getReason() + ".");
    }
  }

  /** Its place in the repository or archive, or the empty text. */
  String folder() {
    return text("folder").replaceFirst("(?<=.)/$", "");
  }

  /** What fixes the content of a repository or an archive, wherever that is kept. */
  JsonObject pin() {
    return source.with(kind.key, null).with("folder", folder());
  }

  String text(String key) {
    return source.find(key).map(JsonValue::asText).orElse("");
  }

  private static void expect(boolean holds, String what) {
    if (!holds) {
      throw new WritException(ErrorCode.INVALID_MANIFEST, "Expected " + what + ".");
    }
  }
}
