package dev.writ.packs;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.eclipse.jgit.errors.MissingObjectException;
import org.eclipse.jgit.errors.TooLargeObjectInPackException;
import org.eclipse.jgit.internal.storage.dfs.DfsRepositoryDescription;
import org.eclipse.jgit.internal.storage.dfs.InMemoryRepository;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectDatabase;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.transport.PackParser;
import org.eclipse.jgit.transport.PacketLineIn;
import org.eclipse.jgit.transport.PacketLineOut;
import org.eclipse.jgit.treewalk.TreeWalk;

/**
 * Takes a pack out of one Git commit.
 *
 * <p>It reads objects and checks nothing out, so no hook, filter or attribute applies. Nor does it
 * use JGit's transports, which would go around network policy and obey the user's Git
 * configuration. A commit's id is known beforehand, so one request of the smart HTTP protocol gets
 * it.
 *
 * <p>Only a repository's object database is closed. Closing the repository itself would start
 * JGit's cache of them, whose thread never ends.
 */
final class Git {
  private static final int MAX_ENTRIES = 20_000;
  private static final int MAX_OBJECTS = 200_000;
  private static final int HEADER_BYTES = 12;

  private Git() {}

  static Contents local(Path repository, Requirement wanted) throws IOException {
    try (GitFolder objects = GitFolder.open(repository)) {
      return read(objects.reader(), wanted);
    }
  }

  static Contents remote(URI url, Requirement wanted, Network network)
      throws IOException, InterruptedException {
    ByteArrayOutputStream request = new ByteArrayOutputStream();
    PacketLineOut lines = new PacketLineOut(request);
    lines.writeString("want " + wanted.text("commit") + " ofs-delta no-progress\n");
    lines.writeString("deepen 1\n");
    lines.end();
    lines.writeString("done\n");
    URI service = URI.create(url.toString().replaceFirst("/$", "") + "/git-upload-pack");
    InputStream answer =
        new ByteArrayInputStream(
            network.post(service, "application/x-git-upload-pack", request.toByteArray()));
    skipToPack(new PacketLineIn(answer));
    checkCount(answer);
    try (ObjectDatabase memory =
            new InMemoryRepository(new DfsRepositoryDescription(wanted.name()))
                .getObjectDatabase();
        ObjectInserter inserter = memory.newInserter()) {
      PackParser parser = inserter.newPackParser(answer);
      parser.setMaxObjectSizeLimit(Archive.MAX_BYTES);
      // It names each object by its hash, so none can pose as another.
      parser.parse(NullProgressMonitor.INSTANCE);
      inserter.flush();
      return read(memory.newReader(), wanted);
    } catch (TooLargeObjectInPackException e) {
      throw Contents.tooLarge("Its commit holds a file that is larger than 64 MiB.");
    }
  }

  private static void skipToPack(PacketLineIn lines) throws IOException {
    for (String line = lines.readString(); !line.equals("NAK"); line = lines.readString()) {
      if (!PacketLineIn.isEnd(line) && !line.startsWith("shallow ")) {
        throw new IOException("The Git server answered " + Contents.quote(line) + ".");
      }
    }
  }

  /** JGit makes room for as many objects as the header claims. */
  private static void checkCount(InputStream pack) throws IOException {
    pack.mark(HEADER_BYTES);
    ByteBuffer header = ByteBuffer.wrap(Arrays.copyOf(pack.readNBytes(HEADER_BYTES), HEADER_BYTES));
    pack.reset();
    if (Integer.toUnsignedLong(header.getInt(HEADER_BYTES - Integer.BYTES)) > MAX_OBJECTS) {
      throw Contents.tooLarge("Its commit has more than " + MAX_OBJECTS + " objects.");
    }
  }

  private static Contents read(ObjectReader reader, Requirement wanted) throws IOException {
    try (reader;
        RevWalk commits = new RevWalk(reader);
        TreeWalk walk = new TreeWalk(reader)) {
      walk.addTree(
          tree(
              reader,
              commits.parseCommit(ObjectId.fromString(wanted.text("commit"))).getTree(),
              wanted.folder()));
      Contents contents = new Contents();
      for (int seen = 0; walk.next(); seen++) {
        ObjectId id = walk.getObjectId(0);
        if (seen == MAX_ENTRIES) {
          throw Contents.tooLarge("Its commit has more than " + MAX_ENTRIES + " entries.");
        } else if (!walk.isSubtree()) {
          boolean isRegular = (walk.getRawMode(0) & FileMode.TYPE_MASK) == FileMode.TYPE_FILE;
          contents.add(
              walk.getPathString(),
              isRegular,
              () -> reader.open(id, Constants.OBJ_BLOB).openStream());
        } else if (!Contents.isLeftOut(walk.getPathString())) {
          walk.enterSubtree();
        }
      }
      return contents;
    } catch (MissingObjectException e) {
      throw new IOException(
          "The repository does not have the commit "
              + wanted.text("commit")
              + ", or not all of it.",
          e);
    }
  }

  private static ObjectId tree(ObjectReader reader, ObjectId root, String folder)
      throws IOException {
    if (folder.isEmpty()) {
      return root;
    }
    try (TreeWalk found = TreeWalk.forPath(reader, folder, root)) {
      if (found == null || !found.isSubtree()) {
        throw Contents.invalid("Its commit has no folder " + Contents.quote(folder) + ".");
      }
      return found.getObjectId(0);
    }
  }
}
