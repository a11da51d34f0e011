package dev.writ.core.plan;

import static dev.writ.core.document.Errors.invalidManifest;
import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Document;
import dev.writ.core.document.Field;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds a manifest's sub-flows, inline and in files. A file counts against the limits each time
 * that it is included, since each time it is copied into the plan.
 */
final class Includes {
  private static final List<String> INLINE_KEYS =
      List.of(
          "version",
          "description",
          "inputs",
          RunContext.KEY,
          "memory",
          "policy",
          "flows",
          "steps",
          "outputs");
  static final List<String> FILE_KEYS =
      Stream.concat(Stream.of("$schema", "writ", "name"), INLINE_KEYS.stream()).toList();

  private final Limits limits;
  private long bytes;

  /**
   * Where a flow was written.
   *
   * @param owner the manifest whose folder its files must be in
   * @param files the file that holds it, after the files that led there
   * @param depth how deep it lies in the plan
   */
  private record Origin(FlowValue owner, List<Path> files, int depth) {
    static Origin of(FlowValue flow, int depth) {
      return new Origin(flow, flow.file().stream().toList(), depth);
    }

    Origin in(Path file) {
      return new Origin(owner, Compiler.concat(files, List.of(file)), depth);
    }
  }

  Includes(Limits limits) {
    this.limits = limits;
  }

  DeclaredFlow read(FlowValue flow, Field manifest, Map<String, Field> packs) {
    bytes = flow.document().bytes();
    DeclaredFlow root = new DeclaredFlow(manifest);
    declareFlows(root, manifest, Origin.of(flow, 0));
    packs.forEach(
        (name, body) -> {
          FlowValue pack = requireNonNull(flow.packs().get(name)).flow();
          bytes += pack.document().bytes();
          if (bytes > limits.manifestBytes()) {
            body.exceeds(
                "With this pack, the manifest is larger than %s bytes. Raise the limit manifestBytes."
                    .formatted(limits.manifestBytes()));
          }
          declareFlows(root, body, Origin.of(pack, 0));
        });
    return root;
  }

  private void declareFlows(DeclaredFlow outer, Field body, Origin at) {
    Origin inner = new Origin(at.owner(), at.files(), at.depth() + 2);
    Field section = body.section("flows");
    for (Map.Entry<String, Field> member : section.members().entrySet()) {
      String name = member.getKey();
      Field entry = member.getValue();
      FlowValue part = at.owner().parts().get(name);
      Field key = section.key(name);
      if (Compiler.identifier(key).isEmpty()) {
        continue;
      }
      if (outer.flows().containsKey(name)) {
        key.report("The manifest or another pack has a flow of this name. Rename one.");
      } else if (part != null) {
        whole(outer, name, entry.include(part.document()), Origin.of(part, inner.depth()));
      } else if (entry.has("file")) {
        file(outer, name, entry, inner);
      } else {
        declare(outer, name, entry, INLINE_KEYS, inner);
      }
    }
  }

  private void whole(DeclaredFlow outer, String name, Field body, Origin at) {
    Compiler.heading(body);
    declare(outer, name, body, FILE_KEYS, at);
  }

  private void declare(DeclaredFlow outer, String name, Field body, List<String> keys, Origin at) {
    for (String key : body.members().keySet()) {
      if (Compiler.SHARED_KEYS.contains(key)) {
        body.key(key).report("A sub-flow cannot set '" + key + "'. Put it in the root flow.");
      } else if (!keys.contains(key)) {
        body.key(key).unknown("key", key, keys);
      }
    }
    body.require("version");
    declareFlows(outer.declare(name, body.value() instanceof JsonObject ? body : null), body, at);
  }

  private void file(DeclaredFlow outer, String name, Field entry, Origin at) {
    entry.allow("file", "version");
    Field named = entry.at("file");
    Optional<Path> path = named.parse(text -> resolve(text, at));
    Optional<Field> body = path.flatMap(file -> open(named, file, at));
    Optional<Field> version = body.flatMap(file -> file.find("version"));
    entry.find("version").ifPresent(wanted -> VersionReader.check(wanted, version));
    if (body.isPresent()) {
      whole(outer, name, body.get(), at.in(path.orElseThrow()));
    } else {
      outer.declare(name, null);
    }
  }

  private static Path resolve(String text, Origin at) {
    if (at.files().isEmpty()) {
      throw invalidManifest(
          "This manifest was not read from a file, so it has no folder. Use Flow.read, or write the flow inline.");
    }
    Path holder = at.files().get(at.files().size() - 1);
    Path path;
    try {
      path = holder.getFileSystem().getPath(text);
    } catch (InvalidPathException e) {
      throw invalidManifest("Expected a path: %s.", e.getReason());
    }
    if (path.getRoot() != null) {
      throw invalidManifest("Expected a path relative to this file, found an absolute one.");
    }
    Path file = holder.resolveSibling(path).normalize();
    if (at.files().stream().map(Includes::absolute).anyMatch(absolute(file)::equals)) {
      throw invalidManifest(
          "These files include each other in a cycle: %s -> %s. A flow cannot be recursive: use a loop.",
          at.files().stream().map(Path::toString).collect(Collectors.joining(" -> ")), file);
    }
    return file;
  }

  private Optional<Field> open(Field named, Path file, Origin at) {
    if (bytes > limits.manifestBytes()) {
      return Optional.empty(); // The file that crossed the limit was reported.
    }
    Document document;
    try {
      document = at.owner().include(file, limits);
    } catch (WritException e) {
      named.report(e);
      return Optional.empty();
    }
    bytes += document.bytes();
    if (bytes > limits.manifestBytes()) {
      named.exceeds(
          "With this file, the manifest is larger than %s bytes. Shorten it, or raise the limit manifestBytes."
              .formatted(limits.manifestBytes()));
    } else if (at.depth() + document.value().depth() > limits.nesting()) {
      named.exceeds(
          "With this file, the manifest is nested more than %s deep. Flatten it, or raise the limit nesting."
              .formatted(limits.nesting()));
    } else {
      return Optional.of(named.include(document));
    }
    return Optional.empty();
  }

  private static Path absolute(Path file) {
    return file.toAbsolutePath().normalize();
  }
}
