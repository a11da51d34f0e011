package dev.writ.policy;

/**
 * A kind of resource that is denied unless policy lists it. The set is open.
 *
 * @param name its place under {@code policy} in a manifest
 */
public record Grant(String name) {
  /** Files and folders that may be read. */
  public static final Grant FILES_READ = new Grant("files.read");

  /** Files and folders that may be written. */
  public static final Grant FILES_WRITE = new Grant("files.write");

  /** Executables that may be run. */
  public static final Grant COMMANDS = new Grant("commands");

  @Override
  public String toString() {
    return name;
  }
}
