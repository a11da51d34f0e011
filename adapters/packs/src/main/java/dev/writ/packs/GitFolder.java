package dev.writ.packs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.zip.InflaterInputStream;
import org.eclipse.jgit.internal.storage.dfs.DfsObjDatabase;
import org.eclipse.jgit.internal.storage.dfs.DfsOutputStream;
import org.eclipse.jgit.internal.storage.dfs.DfsPackDescription;
import org.eclipse.jgit.internal.storage.dfs.DfsReaderOptions;
import org.eclipse.jgit.internal.storage.dfs.DfsRepositoryDescription;
import org.eclipse.jgit.internal.storage.dfs.InMemoryRepository;
import org.eclipse.jgit.internal.storage.dfs.ReadableChannel;
import org.eclipse.jgit.internal.storage.pack.PackExt;
import org.eclipse.jgit.lib.AnyObjectId;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.lib.ObjectReader;

/**
 * The objects of a repository on disk, read-only.
 *
 * <p>JGit's own reader of these loads the user's Git configuration, runs the installed {@code git}
 * to find the system's, and writes to the repository and the home folder to measure their clocks.
 * Its reader for other storage does none of that, so this hands it the pack files.
 */
final class GitFolder extends DfsObjDatabase {
  private static final int MAX_FOLDERS = 16;
  private static final int MAX_POINTER_BYTES = 1 << 16;

  /** The repository's folder {@code objects}, and those that it borrows from. */
  private final List<Path> folders;

  private final DfsRepositoryDescription description;

  private GitFolder(List<Path> folders, DfsRepositoryDescription description) {
    super(new InMemoryRepository(description), new DfsReaderOptions());
    this.folders = folders;
    this.description = description;
  }

  /** Takes a working tree, a linked one, or a bare repository. */
  static GitFolder open(Path repository) throws IOException {
    Path dotGit = repository.resolve(Constants.DOT_GIT);
    Path git = Files.isDirectory(dotGit) ? dotGit : first(pointers(dotGit, repository), repository);
    Path objects = first(pointers(git.resolve("commondir"), git), git).resolve("objects");
    if (!Files.isDirectory(objects)) {
      throw new IOException("Git repository not found in " + repository + ".");
    }
    List<Path> folders = new ArrayList<>(List.of(objects));
    for (int i = 0; i < folders.size() && folders.size() < MAX_FOLDERS; i++) {
      Path folder = folders.get(i);
      pointers(folder.resolve("info/alternates"), folder).stream()
          .limit(MAX_FOLDERS - folders.size())
          .forEach(folders::add);
    }
    return new GitFolder(folders, new DfsRepositoryDescription(objects.toString()));
  }

  private static Path first(List<Path> paths, Path otherwise) {
    return paths.isEmpty() ? otherwise : paths.get(0);
  }

  /** The paths that a file names, one on a line, if it is there. */
  private static List<Path> pointers(Path file, Path base) throws IOException {
    if (!Files.isRegularFile(file)) {
      return List.of();
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(MAX_POINTER_BYTES), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .map(line -> base.resolve(line.replaceFirst("^gitdir: ", "")))
          .toList();
    } catch (InvalidPathException e) {
      throw new IOException(file + " does not hold a path.", e);
    }
  }

  /** Reads packed objects, and those in files of their own. */
  ObjectReader reader() {
    ObjectReader packed = newReader();
    return new ObjectReader.Filter() {
      @Override
      protected ObjectReader delegate() {
        return packed;
      }

      @Override
      public ObjectLoader open(AnyObjectId id) throws IOException {
        return open(id, OBJ_ANY);
      }

      @Override
      public ObjectLoader open(AnyObjectId id, int type) throws IOException {
        for (Path folder : folders) {
          Path file = folder.resolve(id.name().substring(0, 2)).resolve(id.name().substring(2));
          if (Files.isRegularFile(file)) {
            return loose(file, type);
          }
        }
        return packed.open(id, type);
      }
    };
  }

  /** Such a file is its type, a space, its size, a NUL and its bytes, all deflated. */
  private static ObjectLoader loose(Path file, int wanted) throws IOException {
    try (InputStream raw = Files.newInputStream(file);
        InputStream in = new InflaterInputStream(raw)) {
      StringBuilder header = new StringBuilder();
      for (int next = in.read(); next > 0 && header.length() < 32; next = in.read()) {
        header.append((char) next);
      }
      for (int type = Constants.OBJ_COMMIT; type <= Constants.OBJ_TAG; type++) {
        if (header.toString().startsWith(Constants.typeString(type) + " ")
            && (wanted == type || wanted == ObjectReader.OBJ_ANY)) {
          return new ObjectLoader.SmallObject(type, Archive.bounded(in));
        }
      }
      throw new IOException(file + " is not the Git object that was expected.");
    }
  }

  @Override
  protected List<DfsPackDescription> listPacks() throws IOException {
    List<DfsPackDescription> packs = new ArrayList<>();
    for (Path folder : folders) {
      if (Files.isDirectory(folder.resolve("pack"))) {
        // Git writes a pack's index last.
        try (DirectoryStream<Path> indexes =
            Files.newDirectoryStream(folder.resolve("pack"), "*.idx")) {
          for (Path index : indexes) {
            DfsPackDescription pack =
                new DfsPackDescription(description, index.toString(), PackSource.GC);
            pack.addFileExt(PackExt.PACK);
            pack.addFileExt(PackExt.INDEX);
            packs.add(pack);
          }
        }
      }
    }
    return packs;
  }

  @Override
  protected ReadableChannel openFile(DfsPackDescription pack, PackExt part) throws IOException {
    return new PackChannel(FileChannel.open(Path.of(pack.getFileName(part))));
  }

  @Override
  public long getApproximateObjectCount() {
    return -1;
  }

  @Override
  protected DfsPackDescription newPack(PackSource source) {
    throw new UnsupportedOperationException();
  }

  @Override
  protected DfsOutputStream writeFile(DfsPackDescription pack, PackExt part) {
    throw new UnsupportedOperationException();
  }

  @Override
  protected void commitPackImpl(
      Collection<DfsPackDescription> added, Collection<DfsPackDescription> replaced) {
    throw new UnsupportedOperationException();
  }

  @Override
  protected void rollbackPack(Collection<DfsPackDescription> packs) {
    throw new UnsupportedOperationException();
  }

  private record PackChannel(FileChannel file) implements ReadableChannel {
    @Override
    public int read(ByteBuffer buffer) throws IOException {
      return file.read(buffer);
    }

    @Override
    public long position() throws IOException {
      return file.position();
    }

    @Override
    public void position(long next) throws IOException {
      file.position(next);
    }

    @Override
    public long size() throws IOException {
      return file.size();
    }

    @Override
    public int blockSize() {
      return 0;
    }

    @Override
    public void setReadAheadBytes(int bytes) {}

    @Override
    public boolean isOpen() {
      return file.isOpen();
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
