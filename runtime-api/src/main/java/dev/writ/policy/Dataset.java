package dev.writ.policy;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/**
 * A file or folder that a manifest declares under {@code datasets}, with the hash that its run
 * found at the start.
 */
@ImplementedByWrit
public interface Dataset {
  /**
   * The hash that a manifest gives for a file or a folder. It covers each file's relative path and
   * bytes.
   *
   * <p>It is the digest of a JSON object that maps each file's relative path to the SHA-256 of its
   * bytes.
   *
   * @throws WritException {@code not_found}, or {@code invalid_input} if the folder holds a link
   */
  static String hashOf(Path path) {
    return Core.get(Core.Runtimes.class).hashOf(path);
  }

  /** Its key in the manifest. */
  String id();

  /** Its version. */
  String version();

  /** {@code sha256:} and 64 hexadecimal digits. */
  String hash();

  /**
   * Gives each file's relative path and bytes, in the order of the paths. <b>Trust them only once
   * this returns.</b>
   *
   * @throws WritException {@code dataset_changed} if they no longer have the hash
   */
  void read(BiConsumer<String, byte[]> file);
}
