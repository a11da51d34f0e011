package dev.writ.run;

/**
 * The owner of runs and artifacts. Nothing of one tenant is visible to another.
 *
 * @param name in the form of a {@link RunId}
 */
public record Tenant(String name) {
  /** The tenant of a host that names none. */
  public static final Tenant DEFAULT = new Tenant("default");

  /** Checks the form of the name. */
  public Tenant {
    Names.check("tenant", name);
  }

  /** The tenant of that name. */
  public static Tenant of(String name) {
    return new Tenant(name);
  }

  @Override
  public String toString() {
    return name;
  }
}
