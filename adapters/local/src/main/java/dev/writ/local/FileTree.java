package dev.writ.local;

import dev.writ.error.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Finds what is under a folder. It follows no link, so it cannot leave that folder. */
final class FileTree extends SimpleFileVisitor<Path> {
  private static final int MAX_VISITS = 500_000;

  /** Something found, with the name that results give it. */
  record Item(String name, Path path, BasicFileAttributes attributes) {}

  private final Workspace workspace;
  private final Path start;
  private final Glob glob;
  private final List<Item> items = new ArrayList<>();
  private int visits;

  private FileTree(Workspace workspace, Path start, Glob glob) {
    this.workspace = workspace;
    this.start = start;
    this.glob = glob;
  }

  /** What matches below {@code start}, sorted by name; or {@code start} itself if it is a file. */
  static List<Item> find(Workspace workspace, Path start, String glob, boolean recursive)
      throws IOException {
    FileTree tree = new FileTree(workspace, start, new Glob(glob));
    Files.walkFileTree(start, Set.of(), recursive ? Integer.MAX_VALUE : 1, tree);
    tree.items.sort(Comparator.comparing(Item::name));
    return tree.items;
  }

  @Override
  public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
      throws IOException {
    return folder.equals(start) ? FileVisitResult.CONTINUE : visitFile(folder, attributes);
  }

  @Override
  public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("Interrupted while walking " + workspace.name(start));
    } else if (++visits > MAX_VISITS) {
      throw Refusals.of(
          ErrorCode.LIMIT_EXCEEDED,
          "'"
              + workspace.name(start)
              + "' holds more than "
              + MAX_VISITS
              + " entries. Start from a folder below it.");
    }
    Path relative = file.equals(start) ? file.getFileName() : start.relativize(file);
    if (glob.matches(String.valueOf(relative).replace(File.separatorChar, '/'))) {
      items.add(new Item(workspace.name(file), file, attributes));
    }
    return FileVisitResult.CONTINUE;
  }

  @Override
  public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
    if (cause instanceof NoSuchFileException && !file.equals(start)) {
      return FileVisitResult.CONTINUE; // Deleted since its folder was read.
    }
    throw Refusals.cannot("open", workspace.name(file), cause);
  }
}
