package dev.writ.local;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How commands are isolated: each in a new container of a local image, with no network, a read-only
 * root, no capabilities, a user other than root, and limits. Immutable: each setting returns a
 * copy, or throws a {@link WritException} if it is out of range.
 *
 * <p>A call is refused if the engine cannot enforce a limit that has not been {@linkplain #waive
 * waived}. Nothing ever runs on the host instead.
 *
 * <p>A manifest's settings have the names of these methods, beside {@code engine} and {@code
 * image}. A run whose settings have changed is blocked. Rules see the actions {@code isolated} and
 * {@code waive.NAME}. Plans, dry runs and replays never start the engine.
 *
 * <p>The command can gain no new privileges. It runs as the host's user, or as 65534 if that is
 * root, and has a {@code /tmp} of 64 MiB. The image's entry point is ignored and its variables are
 * kept. Docker images with a volume are refused. {@code cwd} is relative to {@code /workspace}, and
 * must exist there. {@code env} may have 16 KiB and no line break, and the engine keeps it, secrets
 * included, until the container is removed.
 *
 * <p>A kill at the memory limit, or the death of the engine's client, leaves the call in doubt. A
 * small shell removes the container when the call ends or the JVM dies. If that shell is killed
 * too, Podman stops the container ten seconds after its timeout, and Docker lets it run. The label
 * {@code dev.writ.run} finds such leftovers.
 */
public final class Container {
  static final List<String> WAIVABLE = List.of("memory", "cpus", "pids", "user");
  static final JsonObject SCHEMA =
      Json.parse(
              """
              {"type": "object", "additionalProperties": false, "required": ["engine", "image"],
               "properties": {
                 "engine": {"type": "string", "minLength": 1,
                            "description": "The podman or docker command. policy.commands must grant it."},
                 "image": {"type": "string", "description": "A local image, as NAME@sha256:DIGEST or sha256:ID."},
                 "memoryMiB": {"type": "integer", "description": "Memory and swap together. Default: 256."},
                 "cpus": {"type": "number", "description": "Processor time, in cores. Default: 1."},
                 "pids": {"type": "integer", "description": "Processes and threads. Default: 128."},
                 "outputBytes": {"type": "integer", "description": "Default: the payload limit."},
                 "timeout": %s,
                 "read": {"type": "array", "items": {"type": "string"},
                          "description": "Paths of the workspace to mount read-only under /workspace."},
                 "write": {"type": "array", "items": {"type": "string"},
                           "description": "Paths of the workspace to mount writable under /workspace."},
                 "waive": {"type": "array", "items": {"enum": %s},
                           "description": "The limits to do without where the engine cannot enforce them."}}}
              """
                  .formatted(Settings.DURATION, Json.from(WAIVABLE)))
          .asObject();

  private static final Pattern IMAGE =
      Pattern.compile("([A-Za-z0-9][A-Za-z0-9._:/-]{0,255}@)?sha256:[0-9a-f]{64}");

  private final JsonObject json;
  final String engine;
  final String image;
  final int memoryMiB;
  final BigDecimal cpus;
  final int pids;
  final int outputBytes;
  final Duration timeout;
  final Mounts mounts;
  final List<String> waived;

  private Container(JsonObject json) {
    Settings settings = new Settings(json).only(SCHEMA);
    this.json = json;
    engine = json.get("engine").asText();
    image = json.get("image").asText();
    memoryMiB = settings.whole("memoryMiB", 8, 1 << 24, 256);
    cpus = json.find("cpus").map(JsonValue::asNumber).orElse(BigDecimal.ONE);
    pids = settings.whole("pids", 1, 1 << 22, 128);
    outputBytes = settings.whole("outputBytes", 1, Integer.MAX_VALUE, Integer.MAX_VALUE);
    timeout = settings.timeout();
    mounts = Mounts.of(settings.texts("read"), settings.texts("write"));
    waived = settings.texts("waive").stream().sorted().distinct().toList();
    if (!IMAGE.matcher(image).matches()) {
      throw Settings.invalid(
          "The image '%s' is not pinned. Write NAME@sha256:DIGEST or sha256:ID, as `%s images --digests --no-trunc` shows them."
              .formatted(image, engine));
    } else if (cpus.signum() <= 0
        || cpus.compareTo(BigDecimal.valueOf(4096)) > 0
        || cpus.stripTrailingZeros().scale() > 2) {
      throw Settings.invalid("cpus must be from 0.01 to 4096, in hundredths, not " + cpus + ".");
    } else if (!WAIVABLE.containsAll(waived)) {
      throw Settings.invalid("Only " + WAIVABLE + " can be waived, not " + waived + ".");
    }
  }

  /**
   * A container with the default limits and no mounts.
   *
   * @param engine the {@code podman} or {@code docker} command: a name on {@code PATH}, or an
   *     absolute path
   * @param image one that the engine already has, as {@code NAME@sha256:DIGEST} or {@code
   *     sha256:ID}
   */
  public static Container of(String engine, String image) {
    return new Container(Json.object().with("engine", engine).with("image", image));
  }

  /** Reads the settings of one entry of a manifest's {@code containers}. */
  static Container fromJson(JsonValue settings) {
    return new Container(settings.asObject());
  }

  /** Bounds memory and swap together. The default is 256. */
  public Container memoryMiB(int mebibytes) {
    return with("memoryMiB", mebibytes);
  }

  /** Bounds processor time, in cores. The default is 1. */
  public Container cpus(double cores) {
    return with("cpus", cores);
  }

  /** Bounds processes and threads. The default is 128. */
  public Container pids(int count) {
    return with("pids", count);
  }

  /** Bounds a call's output below the payload limit. */
  public Container outputBytes(int bytes) {
    return with("outputBytes", bytes);
  }

  /** Bounds each call. The default is ten minutes. */
  public Container timeout(Duration limit) {
    return with("timeout", Settings.text(limit));
  }

  /** Sets the paths of the workspace to mount read-only. Each needs a {@code files.read} grant. */
  public Container read(String... paths) {
    return with("read", List.of(paths));
  }

  /**
   * Sets the paths to mount writable. Each needs {@code files.read} and {@code files.write}. A
   * missing one is made as a folder.
   */
  public Container write(String... paths) {
    return with("write", List.of(paths));
  }

  /**
   * Sets the limits to do without where the engine cannot enforce them, of {@code memory}, {@code
   * cpus}, {@code pids} and {@code user}. They still apply where it can.
   *
   * <p>Rootless Podman lacks the first three on cgroup v1, and on v2 each whose controller is not
   * delegated. It lacks {@code user} if {@code /etc/subuid} has no range. The command is then root
   * of a namespace that maps to the host's user.
   */
  public Container waive(String... limits) {
    return with("waive", List.of(limits));
  }

  private Container with(String key, Object value) {
    return new Container(json.with(key, value));
  }

  /** The tags by which rules and plans know an isolated tool. */
  List<String> actions() {
    return Stream.concat(Stream.of("isolated"), waived.stream().map(limit -> "waive." + limit))
        .toList();
  }

  /**
   * Every setting, for people. Runs pin this text as a tool's version, so rewording it would block
   * those that are unfinished.
   */
  String summary() {
    return "%s container %s: no network, read-only, non-root, no capabilities, %s MiB, cpus %s, pids %s, timeout %s%s%s%s"
        .formatted(
            engine,
            image,
            memoryMiB,
            cpus.stripTrailingZeros().toPlainString(),
            pids,
            timeout.toString().substring(2).toLowerCase(Locale.ROOT),
            outputBytes == Integer.MAX_VALUE ? "" : ", output " + outputBytes + " bytes",
            mounts.summary(),
            waived.isEmpty() ? "" : "; waived if not enforceable: " + String.join(", ", waived));
  }

  @Override
  public String toString() {
    return summary();
  }
}
