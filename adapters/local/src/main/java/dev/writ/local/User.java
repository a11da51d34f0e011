package dev.writ.local;

import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Whom a container runs as: the host's own user, so that mounted files are the same to both, or
 * nobody in place of root.
 */
record User(int uid, int gid, boolean standsInForRoot) {
  private static final int NOBODY = 65534;

  static User current() {
    try {
      // The JDK's base module has no other way to tell.
      Path file = Files.createTempFile("writ-", ".user");
      try {
        int uid = (Integer) Files.getAttribute(file, "unix:uid");
        int gid = (Integer) Files.getAttribute(file, "unix:gid");
        return new User(uid == 0 ? NOBODY : uid, gid == 0 ? NOBODY : gid, uid == 0);
      } finally {
        Files.delete(file);
      }
    } catch (IOException | UnsupportedOperationException e) {
      throw ToolException.notApplied(
          "Containers need a Unix host with a writable temporary folder: "
              + Refusals.reason(e)
              + ".");
    }
  }

  /** Hands over a folder that the host has just made. */
  void own(Path folder) throws IOException {
    if (standsInForRoot) {
      Files.setAttribute(folder, "unix:uid", uid, java.nio.file.LinkOption.NOFOLLOW_LINKS);
    }
  }

  @Override
  public String toString() {
    return Integer.toUnsignedString(uid) + ":" + Integer.toUnsignedString(gid);
  }
}
