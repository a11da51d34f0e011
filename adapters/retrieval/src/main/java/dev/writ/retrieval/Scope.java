package dev.writ.retrieval;

import dev.writ.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Files and folders of a dataset. With no paths, it is all of them. */
record Scope(List<String> paths) {
  static final Scope ALL = new Scope(List.of());
  static final JsonObject SCHEMA =
      Settings.list(Settings.WORDS.with("maxLength", 1024))
          .with("minItems", 1)
          .with("maxItems", 256);

  static Scope of(List<String> written) {
    List<String> paths =
        written.stream()
            .map(path -> path.endsWith("/") ? path.substring(0, path.length() - 1) : path)
            .distinct()
            .sorted()
            .toList();
    for (String path : paths) {
      if (Stream.of(path.split("/", -1)).anyMatch(Set.of("", ".", "..")::contains)) {
        throw Settings.invalid(
            "A scope lists files and folders by their plain paths in the dataset, such as guides/billing. Found '%s'.",
            path);
      }
    }
    return new Scope(paths);
  }

  /** A path and each folder above it. */
  static List<String> lineage(String path) {
    List<String> lineage = new ArrayList<>(List.of(path));
    for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
      lineage.add(path.substring(0, slash));
    }
    return lineage;
  }

  boolean covers(String path) {
    return paths.isEmpty() || lineage(path).stream().anyMatch(paths::contains);
  }
}
