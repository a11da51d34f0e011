package dev.writ.core.event;

/**
 * Names one runtime in one process.
 *
 * @param since when the process began, in milliseconds; zero where the operating system does not
 *     tell
 */
public record ProcessName(long pid, long since, String runtime) {
  private static final String ORIGINAL = "original";

  /**
   * Stands for whatever ran on the store from which that generation was copied, after the copy was
   * taken.
   */
  public static ProcessName original(long generation) {
    return new ProcessName(0, generation, ORIGINAL);
  }

  public boolean isOriginal() {
    return runtime.equals(ORIGINAL);
  }
}
