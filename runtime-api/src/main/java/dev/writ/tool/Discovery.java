package dev.writ.tool;

/**
 * Fetches the description and input schema of a tool that lives elsewhere. It must change nothing.
 */
@FunctionalInterface
public interface Discovery {
  /**
   * Called once before a live run is created, and never in a plan, a dry run or a replay. The run
   * pins the answer, shows it to agents, and checks every call against it. An exception refuses the
   * start.
   */
  ToolDescription discover(Access access) throws Exception;
}
