package dev.writ.core.guard;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A path without {@code .} and {@code ..}, worked out from its text alone.
 *
 * @param absolute whether its names start at the root, and not at a workspace that is not known
 */
record NormalPath(boolean absolute, List<String> names) {
  private static final Pattern DRIVE = Pattern.compile("[A-Za-z]:[/\\\\]");

  /** Empty if the text does not tell where the path leads. */
  static Optional<NormalPath> of(@Nullable String written, @Nullable String workspace) {
    if (written == null) {
      return Optional.empty();
    }
    boolean windows = workspace != null && DRIVE.matcher(workspace).lookingAt();
    boolean drive = DRIVE.matcher(written).lookingAt();
    if (!windows && (drive || written.contains("\\"))) {
      return Optional.empty();
    }
    String path = windows ? written.replace('\\', '/') : written;
    boolean rooted = drive || path.startsWith("/");
    if (!rooted && workspace != null) {
      path = (windows ? workspace.replace('\\', '/') : workspace) + "/" + path;
    }
    boolean absolute = rooted || workspace != null;
    List<String> names = new ArrayList<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..") && !names.isEmpty()) {
        names.remove(names.size() - 1);
      } else if (name.equals("..") && !absolute) {
        return Optional.empty();
      } else if (!name.isEmpty() && !name.equals(".") && !name.equals("..")) {
        names.add(name);
      }
    }
    return Optional.of(new NormalPath(absolute, names));
  }

  /**
   * A text that starts with a slash, and with which the key of every path below this one starts.
   */
  String key() {
    return (absolute ? "/root/" : "/workspace/")
        + names.stream().map(name -> name + "/").collect(Collectors.joining());
  }

  /** Whether the text shows that the folder is not in the workspace. */
  static boolean isOutside(String folder, @Nullable String workspace) {
    Optional<NormalPath> place = of(folder, workspace);
    return workspace == null
        ? place.isEmpty() && !folder.contains("\\")
        : place
            .flatMap(found -> of("", workspace).map(root -> !root.contains(found)))
            .orElse(false);
  }

  boolean contains(NormalPath other) {
    return absolute == other.absolute
        && names.size() <= other.names.size()
        && names.equals(other.names.subList(0, names.size()));
  }
}
