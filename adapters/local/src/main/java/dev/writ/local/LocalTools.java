package dev.writ.local;

import dev.writ.policy.SecretSource;
import dev.writ.tool.Component;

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

  /** {@link #files}, {@link #processes} and {@link #secrets}. */
  public static Component all() {
    return registry -> {
      files().addTo(registry);
      processes().addTo(registry);
      secrets().addTo(registry);
    };
  }
}
