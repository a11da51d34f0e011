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

  /** Hosts that may be reached: {@code name}, {@code *.name} or an address, with a port or not. */
  public static final Grant HOSTS = new Grant("hosts");

  /** A switch: private and loopback addresses, and plain HTTP. */
  public static final Grant PRIVATE_NETWORK = new Grant("privateNetwork");

  /** A switch: following redirects, each to a granted host. */
  public static final Grant REDIRECTS = new Grant("redirects");

  /** A switch: going through the proxy that the environment names. */
  public static final Grant PROXY = new Grant("proxy");

  /** Secrets, each as {@link Secret#toString} writes it. */
  public static final Grant SECRETS = new Grant("secrets");

  @Override
  public String toString() {
    return name;
  }
}
