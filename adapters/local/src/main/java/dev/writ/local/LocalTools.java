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
