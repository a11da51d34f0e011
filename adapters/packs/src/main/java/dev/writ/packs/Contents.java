package dev.writ.packs;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files of a pack, in memory. Every source is read through this one class, so the same names,
 * bounds and digest hold for all, and nothing reaches the disk before all of it has been checked.
 */
final class Contents {
  static final int MAX_FILES = 1000;
  static final int MAX_BYTES = 16 << 20;
  private static final int MAX_PATH = 200;

  /** A name that means the same file on every system, whatever its encoding. */
  private static final Pattern PORTABLE =
      Pattern.compile(
          "(?!(?i:con|prn|aux|nul|com\\d|lpt\\d)(\\.|$))[ -~&&[^\\\\:*?\"<>|]]+(?<![ .])");

  private final SortedMap<String, byte[]> files = new TreeMap<>();

  /** Each file and folder by its path in lower case. A folder's path ends with a slash. */
  private final Map<String, String> spellings = new HashMap<>();

  private int bytes;

  /** Reads a folder, and follows no link inside it. */
  static Contents of(Path folder) throws IOException {
    Contents contents = new Contents();
    Path root = folder.toRealPath();
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
            return isLeftOut(name(root.relativize(inner)))
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            contents.add(
                name(root.relativize(file)),
                attributes.isRegularFile(),
                () -> Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS));
            return FileVisitResult.CONTINUE;
          }
        });
    return contents;
  }

  static String name(Path relative) {
    return relative.toString().replace(relative.getFileSystem().getSeparator(), "/");
  }

  /**
   * Version control and editors leave hidden files about, and the lock file of a pack's own example
   * holds the pack's digest.
   */
  static boolean isLeftOut(String path) {
    return Stream.of(path.split("/", -1))
        .anyMatch(name -> (name.startsWith(".") && !name.equals("..")) || name.endsWith(".lock"));
  }

  /** Takes a file unless it is left out. It is opened only once its path has passed. */
  void add(String path, boolean isRegular, Opener opener) throws IOException {
    if (isLeftOut(path)) {
      return;
    } else if (path.length() > MAX_PATH
        || !Stream.of(path.split("/", -1)).allMatch(PORTABLE.asMatchPredicate())) {
      throw invalid(
          "The path %s is not portable. Use up to %s characters of printable ASCII that Windows takes too."
              .formatted(quote(path), MAX_PATH));
    } else if (!isRegular) {
      throw invalid(quote(path) + " is a link or a special file. A pack holds only plain files.");
    } else if (files.size() == MAX_FILES) {
      throw tooLarge("It has more than " + MAX_FILES + " files.");
    }
    claim(path);
    try (InputStream in = opener.open()) {
      byte[] content = in.readNBytes(MAX_BYTES - bytes + 1);
      bytes += content.length;
      files.put(path, content);
    }
    if (bytes > MAX_BYTES) {
      throw tooLarge("Its files are larger than 16 MiB together.");
    }
  }

  private void claim(String path) {
    boolean clashes = spellings.put(path.toLowerCase(Locale.ROOT), path) != null;
    for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
      String earlier =
          spellings.put(
              path.substring(0, slash).toLowerCase(Locale.ROOT), path.substring(0, slash + 1));
      clashes |= earlier != null && !earlier.equals(path.substring(0, slash + 1));
    }
    if (clashes) {
      throw invalid(
          "The path "
              + quote(path)
              + " clashes with another, on a system that ignores case or on any.");
    }
  }

  boolean has(String path) {
    return files.containsKey(path) && !path.equals(Signatures.FILE);
  }

  /**
   * Reads a manifest and its sub-flows from the bytes that were hashed, whatever the folder holds
   * later.
   */
  Flow manifest(Path folder, Limits limits) {
    return Flow.read(folder.resolve(PackValue.MANIFEST), limits, files);
  }

  /** One file of a sub-flow, as it is written. */
  JsonValue flow(Path folder, Path file, Limits limits) {
    byte[] content = requireNonNull(files.get(name(file)));
    return Flow.read(folder.resolve(file), limits, Map.of(name(file.getFileName()), content))
        .toJson();
  }

  Optional<String> signatures() {
    return Optional.ofNullable(files.get(Signatures.FILE))
        .map(text -> TextFile.decode(Signatures.FILE, text, Packs.INVALID));
  }

  /** Lock files and signatures hold this, so it can never change. */
  String digest() {
    return hashes().with(Signatures.FILE, null).digest();
  }

  /** The digest of each file by its path, the signatures included. */
  JsonObject hashes() {
    Map<String, JsonValue> hashes = new HashMap<>();
    files.forEach((path, content) -> hashes.put(path, new JsonString(sha256(content))));
    return JsonObject.of(hashes);
  }

  void writeTo(Path emptyFolder) throws IOException {
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Path target = emptyFolder.resolve(file.getKey());
      Files.createDirectories(target.getParent());
      Files.write(target, file.getValue(), StandardOpenOption.CREATE_NEW);
    }
  }

  static String sha256(byte[] content) {
    try {
      return "sha256:"
          + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }

  /** A stranger's text, made safe for a terminal. */
  static String quote(String text) {
    return new JsonString(text.substring(0, Math.min(text.length(), MAX_PATH))).toString();
  }

  static WritException invalid(String message) {
    return new WritException(Packs.INVALID, message);
  }

  static WritException tooLarge(String message) {
    return new WritException(ErrorCode.LIMIT_EXCEEDED, message);
  }

  /** Opens one file of a source. */
  interface Opener {
    InputStream open() throws IOException;
  }
}
