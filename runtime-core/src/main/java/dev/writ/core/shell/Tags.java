package dev.writ.core.shell;

import java.util.List;

/** The tags that classification gives. Using them does not load the table. */
public final class Tags {
  public static final String READ = "read";
  public static final String WRITE_WORKSPACE = "write_workspace";
  public static final String DELETE = "delete";
  public static final String DESTRUCTIVE = "destructive";
  public static final String INSTALL_LOCAL = "install_local";
  public static final String NETWORK = "network";
  public static final String PUBLISH = "publish";
  public static final String EXTERNAL_SIDE_EFFECT = "external_side_effect";
  public static final String UNKNOWN = "unknown";

  public static final List<String> ALL =
      List.of(
          READ,
          WRITE_WORKSPACE,
          DELETE,
          DESTRUCTIVE,
          INSTALL_LOCAL,
          NETWORK,
          PUBLISH,
          EXTERNAL_SIDE_EFFECT,
          UNKNOWN);

  /** The kinds of evidence. A tool or a host's entry that has one as a tag gives that evidence. */
  public static final List<String> EVIDENCE =
      List.of("file", "command", "test", "api", "database", "real_page", "release", "user");

  private Tags() {}
}
