package dev.writ.local;

import dev.writ.policy.SecretSource;
import dev.writ.tool.Component;
import dev.writ.tool.ToolProvider;

/**
 * Tools that reach the host's files and run its programs. A run that uses one needs a workspace.
 * Registering overlapping sets is harmless.
 */
public final class LocalTools {
  private LocalTools() {}

  /**
   * {@code files.read}, {@code files.write}, {@code files.list} and {@code files.search}. They stay
   * inside the roots that {@code policy.files} grants, whatever symbolic links a path goes through.
   *
   * <p>Reading refuses a file over the payload limit, and takes one whose text has a NUL for
   * binary. Writing syncs a file beside the target and renames it, so a crash can leave a {@code
   * .writ-*.tmp} there. A replaced file keeps its permission bits, but not its owner or ACL, and a
   * read-only one is refused. The bytes become an artifact, and count towards {@code
   * artifactBytes}.
   *
   * <p>A listing's entries have {@code path}, {@code type} and {@code size}, and more than 10,000
   * fail with {@code limit_exceeded}. They are sorted by path, and a type is {@code file}, {@code
   * folder}, {@code link} or {@code other}. {@code recursive} defaults to whether the glob has a
   * slash or {@code **}. A search's matches have {@code path}, {@code line} and up to 500
   * characters of {@code text}. It is case-sensitive, finds no secret, and also stops at nine
   * tenths of the payload limit. If it stops early, it sets {@code truncated}. {@code skipped}
   * names up to 100 files that are too large, unreadable, binary or links. Both start at the
   * workspace by default, follow no link, and fail at a folder that they cannot open or after
   * 500,000 entries.
   *
   * <p>A glob with no slash matches a name at any depth, and any other a path below {@code path}.
   * {@code *} is any characters, {@code ?} is one, {@code **} is any number of folders, and braces
   * hold up to 64 alternatives. In a dry run, reads give nothing.
   */
  public static Component files() {
    return registry -> {
      registry.add(ReadFile.TOOL);
      registry.add(WriteFile.TOOL);
      registry.add(ListFiles.TOOL);
      registry.add(SearchFiles.TOOL);
    };
  }

  /**
   * {@code process.run}, which starts the executables that {@code policy.commands} grants. <b>It is
   * no sandbox</b>: a process can do whatever the host's user can, and file grants do not bind it.
   *
   * <p>An executable is known by its real folder and its own name, so granting one of BusyBox's
   * names does not grant the others. If the host has no {@code PATH}, {@code /bin:/usr/bin} is
   * searched. A missing executable refuses the start, and one that later leads to another file is
   * denied. {@code cwd} defaults to the workspace, and outside it needs a {@code files.read} grant.
   *
   * <p>Standard input is closed. Standard output that is not UTF-8 fails with {@code
   * invalid_output}, though the program has run. Both streams count towards {@code processOutput}.
   * A failure has the last 2,000 characters of standard error. The exit codes 129, 130, 137 and 143
   * count as a kill. Children that outlive a normal exit are neither awaited nor ended, but their
   * pipes are closed. A dry run gives the exit code 0 and no output.
   */
  public static Component processes() {
    return registry -> registry.add(RunProcess.TOOL);
  }

  /**
   * The source of secrets such as {@code {process: [./print-key]}}. It starts the executables that
   * {@code policy.secrets} grants, with whatever arguments the reference has.
   */
  public static Component secrets() {
    return registry -> registry.provide(SecretSource.class, ProcessSecrets.SOURCE);
  }

  /** The manifest's {@code containers}. The engine that an entry names needs a grant. */
  public static Component containers() {
    return registry -> registry.provide(ToolProvider.class, Sections.CONTAINERS);
  }

  /**
   * The manifest's {@code extensions}. <b>One with no {@code container} is in no sandbox</b>.
   *
   * @see Extension
   */
  public static Component extensions() {
    return registry -> registry.provide(ToolProvider.class, Sections.EXTENSIONS);
  }

  /**
   * {@code process.run} and the manifest's {@code extensions}, always in this container. Register
   * it in place of {@link #processes} and {@link #extensions}. The engine needs no grant, and
   * {@code policy.commands} names programs of the image.
   *
   * <p>Calls must spell a program as it is granted. A bare name with {@code PATH} in {@code env},
   * or a relative path with a {@code cwd}, could lead to another program and is denied. The mounts
   * still need their grants.
   */
  public static Component isolated(Container container) {
    Component run = RunProcess.isolated("process.run", new Isolation(container, true));
    ToolProvider extensions = new Sections.Extensions(container);
    return registry -> {
      run.addTo(registry);
      registry.provide(ToolProvider.class, extensions);
    };
  }

  /**
   * {@link #files}, {@link #processes}, {@link #secrets}, {@link #containers} and {@link
   * #extensions}.
   */
  public static Component all() {
    return registry -> {
      files().addTo(registry);
      processes().addTo(registry);
      secrets().addTo(registry);
      containers().addTo(registry);
      extensions().addTo(registry);
    };
  }
}
