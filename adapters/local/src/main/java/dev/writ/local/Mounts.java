package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.policy.Grant;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The parts of the workspace that a container sees, each at its own path under {@code /workspace}.
 *
 * @param writable by relative path, parents first
 */
record Mounts(SortedMap<String, Boolean> writable) {
  private static final String ROOT = "/workspace";

  /** These would end a field of the engines' {@code --mount} and begin another. */
  private static final Pattern SEPARATOR = Pattern.compile("[,\"\\p{Cntrl}]");

  static Mounts of(List<String> read, List<String> write) {
    SortedMap<String, Boolean> writable = new TreeMap<>();
    read.forEach(path -> writable.put(plain(relative(path)), false));
    write.forEach(path -> writable.put(plain(relative(path)), true));
    return new Mounts(writable);
  }

  /** A path in normal form. It is one in the container, so the host's links do not count. */
  static String relative(String path) {
    List<String> names = List.of(path.split("/", -1));
    if (path.isEmpty() || path.startsWith("/") || names.contains("..")) {
      throw Settings.invalid(
          "In a container, '" + path + "' must be relative to the workspace, with no '..'.");
    }
    String normal =
        names.stream()
            .filter(name -> !name.isEmpty() && !name.equals("."))
            .collect(Collectors.joining("/"));
    return normal.isEmpty() ? "." : normal;
  }

  /** Where a relative path is in the container. */
  static String inside(String relative) {
    return relative.equals(".") ? ROOT : ROOT + "/" + relative;
  }

  private static String plain(String path) {
    if (SEPARATOR.matcher(path).find()) {
      throw Refusals.of(
          ErrorCode.INVALID_INPUT,
          "Cannot mount '" + path + "': it has a comma, a double quote or a control character.");
    }
    return path;
  }

  /** Checks the grants. What a container can write it can also read, so that needs both. */
  void authorise(Workspace reading, Workspace writing) {
    writable.keySet().forEach(path -> source(path, reading, writing));
  }

  private Path source(String path, Workspace reading, Workspace writing) {
    String name = reading.authorise(path, Grant.FILES_READ);
    if (writable.getOrDefault(path, false)
        && !name.equals(writing.authorise(path, Grant.FILES_WRITE))) {
      throw Refusals.of(ErrorCode.DENIED, "'" + path + "' changed while it was authorised.");
    }
    return reading.locate(name);
  }

  /** The engine's options. A writable folder that is missing is made, and given to the user. */
  List<String> options(Workspace reading, Workspace writing, User user) {
    List<String> options = new ArrayList<>();
    if (!writable.containsKey(".")) {
      options.add("--tmpfs=" + ROOT + ":ro,noexec,nosuid,nodev,size=64k,mode=755");
    }
    writable.forEach(
        (path, write) -> {
          Path source = source(path, reading, writing);
          String from = plain(source.toString());
          try {
            if (write && !Files.exists(source)) {
              user.own(Files.createDirectories(source));
            }
          } catch (IOException e) {
            throw ToolException.notApplied(
                "Cannot make '" + path + "': " + Refusals.reason(e) + ".");
          }
          if (!Files.exists(source)) {
            throw Refusals.of(
                ErrorCode.NOT_FOUND, "Cannot mount '" + path + "': it does not exist.");
          }
          options.add(
              "--mount=type=bind,src="
                  + from
                  + ",dst="
                  + inside(path)
                  + (write ? "" : ",readonly"));
        });
    return options;
  }

  String summary() {
    return writable.entrySet().stream()
        .map(mount -> (mount.getValue() ? ", writes " : ", reads ") + inside(mount.getKey()))
        .collect(Collectors.joining());
  }
}
