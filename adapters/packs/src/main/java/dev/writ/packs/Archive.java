package dev.writ.packs;

import dev.writ.error.WritException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;

/** Takes a pack out of a zip, tar or gzipped tar file. */
final class Archive {
  /** The most that an archive or a Git server's answer may measure, packed or not. */
  static final int MAX_BYTES = 64 << 20;

  private static final int MAX_ENTRIES = 20_000;

  private final Map<String, List<Member>> members = new TreeMap<>();
  private int count;

  private record Member(boolean isRegular, Contents.Opener opener) {}

  private Archive() {}

  /** No parser sees the bytes until they have matched the digest. */
  static Contents unpack(byte[] bytes, Requirement wanted) {
    String digest = Contents.sha256(bytes);
    if (!digest.equals(wanted.text("digest"))) {
      throw Contents.invalid(
          "Its archive has the digest %s, not %s. Find out why before you change the manifest."
              .formatted(digest, wanted.text("digest")));
    }
    try {
      if (startsWith(bytes, 'P', 'K')) {
        return new Archive().zip(bytes, wanted.folder());
      }
      return new Archive()
          .tar(startsWith(bytes, 0x1f, 0x8b) ? gunzip(bytes) : bytes, wanted.folder());
    } catch (IOException | IllegalArgumentException e) {
      throw new WritException(
          Packs.INVALID,
          "Its archive is not a whole zip, tar or tar.gz file: " + e.getMessage(),
          e);
    }
  }

  static byte[] bounded(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw Contents.tooLarge("Its source is larger than 64 MiB.");
    }
    return bytes;
  }

  private static boolean startsWith(byte[] bytes, int first, int second) {
    return bytes.length > 1 && bytes[0] == (byte) first && bytes[1] == (byte) second;
  }

  private static byte[] gunzip(byte[] bytes) throws IOException {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      return bounded(in);
    }
  }

  private Contents zip(byte[] bytes, String folder) throws IOException {
    try (ZipFile zip =
        ZipFile.builder().setSeekableByteChannel(new SeekableInMemoryByteChannel(bytes)).get()) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        int type = entry.getUnixMode() & UnixStat.FILE_TYPE_FLAG;
        add(
            entry.getName(),
            entry.isDirectory(),
            new Member(type == 0 || type == UnixStat.FILE_FLAG, () -> zip.getInputStream(entry)));
      }
      return select(folder);
    }
  }

  private Contents tar(byte[] bytes, String folder) throws IOException {
    try (TarArchiveInputStream tar =
        new TarArchiveInputStream(new ByteArrayInputStream(bytes), "UTF-8")) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        byte type = entry.getLinkFlag();
        // A sparse file could be far larger than the archive.
        boolean isRegular =
            (type == TarConstants.LF_NORMAL || type == TarConstants.LF_OLDNORM)
                && !entry.isSparse();
        byte[] content = isRegular ? tar.readAllBytes() : new byte[0];
        add(
            entry.getName(),
            entry.isDirectory(),
            new Member(isRegular, () -> new ByteArrayInputStream(content)));
      }
      if (count == 0) {
        throw new IOException("It has no entries.");
      }
      return select(folder);
    }
  }

  private void add(String name, boolean isFolder, Member member) {
    if (++count > MAX_ENTRIES) {
      throw Contents.tooLarge("Its archive has more than " + MAX_ENTRIES + " entries.");
    } else if (name.startsWith("/") || List.of(name.split("[/\\\\]", -1)).contains("..")) {
      throw Contents.invalid("The entry " + Contents.quote(name) + " leads out of its archive.");
    } else if (!isFolder) {
      members.computeIfAbsent(name.replaceFirst("^\\./", ""), any -> new ArrayList<>()).add(member);
    }
  }

  private Contents select(String folder) throws IOException {
    String prefix = folder.isEmpty() ? wrapper() : folder + "/";
    Contents contents = new Contents();
    for (Map.Entry<String, List<Member>> named : members.entrySet()) {
      for (Member member :
          named.getKey().startsWith(prefix) ? named.getValue() : List.<Member>of()) {
        contents.add(
            named.getKey().substring(prefix.length()), member.isRegular(), member.opener());
      }
    }
    return contents;
  }

  /** Most tools put everything into one folder, such as {@code review-1.2.0/}. */
  private String wrapper() {
    List<String> tops =
        members.keySet().stream()
            .filter(name -> !Contents.isLeftOut(name))
            .map(name -> name.substring(0, name.indexOf('/') + 1))
            .distinct()
            .toList();
    return tops.size() == 1 ? tops.get(0) : "";
  }
}
