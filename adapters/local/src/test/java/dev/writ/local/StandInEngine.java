package dev.writ.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A script that answers as an engine does, from files that a test may replace. It isolates nothing:
 * it shows what Writ asks of an engine, and what Writ makes of the answers.
 */
final class StandInEngine {
  static final String IMAGE = "localhost/tools@sha256:" + "ab".repeat(32);
  static final String HOST_CONFIG =
      """
      {"NetworkMode": "none", "ReadonlyRootfs": true, "Privileged": false, "Memory": 268435456,
       "MemorySwap": 268435456, "NanoCpus": 1000000000, "PidsLimit": 128}""";

  private static final String SCRIPT =
      """
      from=$(pwd -P); cd "$(dirname "$0")"; echo "$from" >> folders
      echo "$1" >> verbs
      case $1 in
        info) cat info ;;
        create) printf '%s\\n' "$@" > arguments; cat > variables; env > environment
          echo '{"Status": "created", "Running": false, "ExitCode": 0}' > state; . ./create ;;
        container) echo "[{\\"HostConfig\\": $(cat host), \\"Mounts\\": $(cat mounts), \\"State\\": $(cat state)}]" ;;
        start) echo '{"Status": "running", "Running": true, "ExitCode": 0}' > state
          ends() { echo "{\\"Status\\": \\"${2:-exited}\\", \\"Running\\": false, \\"ExitCode\\": $1}" > state; exit "$1"; }
          . ./start ;;
      esac""";

  final Path path;
  private final Path folder;

  StandInEngine(Bench bench) throws IOException {
    path = bench.script("engine/run", SCRIPT);
    folder = path.getParent();
    podman(false, "v2", "[\"cpu\", \"memory\", \"pids\"]", "null");
    set("host", HOST_CONFIG).set("mounts", "[]").set("verbs", "").set("create", "");
    set("start", "echo inside; ends 0");
  }

  StandInEngine podman(boolean rootless, String cgroups, String controllers, String uidMap)
      throws IOException {
    return set(
        "info",
        """
        {"host": {"security": {"rootless": %s}, "cgroupVersion": "%s", "cgroupControllers": %s,
                  "idMappings": {"uidmap": %s}}}"""
            .formatted(rootless, cgroups, controllers, uidMap));
  }

  StandInEngine set(String file, String text) throws IOException {
    Files.writeString(folder.resolve(file), text);
    return this;
  }

  List<String> lines(String file) throws IOException {
    return Files.readAllLines(folder.resolve(file));
  }

  Container container() {
    return Container.of(path.toString(), IMAGE);
  }
}
