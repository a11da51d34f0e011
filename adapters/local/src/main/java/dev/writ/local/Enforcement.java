package dev.writ.local;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What one engine can enforce of a container's settings. Both engines drop a limit that the kernel
 * lacks with only a warning, so Writ asks first and then reads back what the container really got.
 */
final class Enforcement {
  private final Container container;
  private final boolean podman;
  private final boolean rootless;

  /** Why each limit cannot be enforced. */
  private final Map<String, String> lacking = new TreeMap<>();

  /**
   * Reads the engine's {@code info}.
   *
   * @throws IOException if a limit is neither enforceable nor waived
   */
  Enforcement(Container container, Engine.Report info) throws IOException {
    this.container = container;
    podman = info.at("host") instanceof JsonObject;
    rootless = info.is("host.security.rootless", true);
    if (!podman && !info.is("OSType", "linux")) {
      throw new IOException("it is not Podman, nor Docker with a daemon for Linux containers.");
    }
    String cgroups =
        rootless
            ? "rootless Podman needs cgroup v2 with that controller delegated"
            : "the engine has no cgroup controller for it";
    for (List<String> names :
        List.of(
            List.of("memory", "memory", "MemoryLimit"),
            List.of("cpus", "cpu", "CpuCfsQuota"),
            List.of("pids", "pids", "PidsLimit"))) {
      boolean enforced =
          podman
              ? info.list("host.cgroupControllers").contains(Json.from(names.get(1)))
                  && (!rootless || info.is("host.cgroupVersion", "v2"))
              : info.is(names.get(2), true) && !info.is("CgroupDriver", "none");
      if (!enforced) {
        lacking.put(names.get(0), cgroups);
      }
    }
    if (rootless && info.list("host.idMappings.uidmap").size() < 2) {
      lacking.put("user", "rootless Podman needs a range in /etc/subuid and /etc/subgid");
    }
    refuseUnlessWaived(lacking);
  }

  private void refuseUnlessWaived(Map<String, String> reasons) throws IOException {
    List<String> names =
        reasons.keySet().stream().filter(name -> !container.waived.contains(name)).toList();
    if (!names.isEmpty()) {
      throw new IOException(
          "it cannot enforce %s. Set the engine up for that, or accept it with `waive: %s`."
              .formatted(
                  names.stream()
                      .map(name -> name + " (" + reasons.get(name) + ")")
                      .collect(Collectors.joining(", ")),
                  names));
    }
  }

  private long memoryBytes() {
    return (long) container.memoryMiB << 20;
  }

  /** The options of {@code create} that confine the container. */
  List<String> options(User user) {
    List<String> options =
        new ArrayList<>(
            List.of(
                "--pull=never",
                "--network=none",
                "--read-only",
                "--cap-drop=ALL",
                "--security-opt=no-new-privileges",
                // Docker would add noexec where Podman does not.
                "--tmpfs=/tmp:rw,exec,nosuid,nodev,size=64m,mode=1777",
                "--log-driver=none",
                "--no-healthcheck",
                "--stop-timeout=0",
                "--user=" + (lacking.containsKey("user") ? "0:0" : user)));
    if (!lacking.containsKey("memory")) {
      options.addAll(List.of("--memory=" + memoryBytes(), "--memory-swap=" + memoryBytes()));
    }
    if (!lacking.containsKey("cpus")) {
      options.add("--cpus=" + container.cpus.toPlainString());
    }
    if (!lacking.containsKey("pids")) {
      options.add("--pids-limit=" + container.pids);
    }
    if (podman) {
      options.addAll(List.of("--read-only-tmpfs=false", "--image-volume=ignore"));
      // Writ's own timeout comes first. This one holds even if every process of Writ's is killed.
      options.add("--timeout=" + (container.timeout.toSeconds() + 10));
    }
    if (rootless && !lacking.containsKey("user")) {
      options.add("--userns=keep-id");
    }
    return options;
  }

  /** Checks the {@code inspect} of a container that has been created and not started. */
  void verify(Engine.Report created) throws IOException {
    Engine.Report host = new Engine.Report(created.at("HostConfig"));
    if (!host.is("NetworkMode", "none")
        || !host.is("ReadonlyRootfs", true)
        || !host.is("Privileged", false)) {
      throw new IOException("it gave the container a network, a writable root or privileges.");
    }
    for (JsonValue mount : created.list("Mounts")) {
      Engine.Report volume = new Engine.Report(mount);
      if (volume.is("Type", "volume")) {
        throw new IOException(
            "the image has the VOLUME %s, which would be writable without limit. Use one without it."
                .formatted(volume.at("Destination")));
      }
    }
    Map<String, String> dropped = new TreeMap<>();
    if (!host.is("Memory", memoryBytes()) || !host.is("MemorySwap", memoryBytes())) {
      dropped.put("memory", "it dropped the limit on memory or swap");
    }
    if (!host.is("NanoCpus", container.cpus.movePointRight(9))) {
      dropped.put("cpus", "it dropped the limit");
    }
    if (!host.is("PidsLimit", container.pids)) {
      dropped.put("pids", "it dropped the limit");
    }
    refuseUnlessWaived(dropped);
  }
}
