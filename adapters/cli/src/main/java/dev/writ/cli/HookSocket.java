package dev.writ.cli;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Where the resident of one store listens, and what is said there. The socket is in a folder that
 * only its owner can enter, which is all the authentication that there is.
 *
 * <p>The resident first sends {@link #READY}. A client that did not get that byte has sent nothing,
 * so it can try again. It then sends {@link #RELEASE}, or {@link #HOOK}, a {@link Request} and the
 * payload. The reply is whether that succeeded, and the answer or the error as text.
 */
record HookSocket(Path folder, String name) {
  /** Also the version of this protocol. */
  static final int READY = 1;

  static final int HOOK = 'h';
  static final int RELEASE = 'r';
  static final int MAX_PAYLOAD = 1 << 25;

  /** The variables that a hook's command reads. */
  static final List<String> VARIABLES =
      List.of("WRIT_STORE", Storage.KEY, "WRIT_TOKEN", Link.AUTHORITIES);

  /** How a hook was started: its folder, its arguments and its variables. */
  record Request(String directory, List<String> args, Map<String, String> env) {
    void write(DataOutputStream out) throws IOException {
      out.writeUTF(directory);
      out.writeInt(args.size());
      for (String arg : args) {
        out.writeUTF(arg);
      }
      for (String variable : VARIABLES) {
        out.writeBoolean(env.containsKey(variable));
        out.writeUTF(env.getOrDefault(variable, ""));
      }
    }

    static Request read(DataInputStream in) throws IOException {
      String directory = in.readUTF();
      List<String> args = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        args.add(in.readUTF());
      }
      Map<String, String> env = new HashMap<>();
      for (String variable : VARIABLES) {
        boolean isSet = in.readBoolean();
        String value = in.readUTF();
        if (isSet) {
          env.put(variable, value);
        }
      }
      return new Request(directory, args, env);
    }
  }

  /**
   * The socket for a store's folder or URL. Two stores may share one, since each request names its
   * own.
   */
  static HookSocket of(String store) throws IOException {
    boolean isUrl = store.startsWith("jdbc:") || store.contains("://");
    CRC32 hash = new CRC32();
    hash.update(
        (isUrl ? store : new File(store).getCanonicalPath()).getBytes(StandardCharsets.UTF_8));
    String own = "writ-guard-".concat(System.getProperty("user.name"));
    return new HookSocket(
        Path.of(System.getProperty("java.io.tmpdir"), own).toAbsolutePath(),
        Long.toHexString(hash.getValue()));
  }

  Path file(String suffix) {
    return folder.resolve(name.concat(suffix));
  }

  UnixDomainSocketAddress address() {
    return UnixDomainSocketAddress.of(file(".socket"));
  }

  /**
   * Creates the folder, or checks that nobody else has. A stranger's resident could allow anything.
   */
  void secure() throws IOException {
    Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
    try {
      Files.createDirectory(folder, PosixFilePermissions.asFileAttribute(ownerOnly));
    } catch (FileAlreadyExistsException e) {
      PosixFileAttributes found =
          Files.readAttributes(folder, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      String user = System.getProperty("user.name");
      // A user without a name, as in a container, is not root, and so can enter only a folder of
      // their own.
      boolean own = user.equals("?") || found.owner().getName().equals(user);
      if (!own || !found.isDirectory() || !found.permissions().equals(ownerOnly)) {
        throw new IOException(folder + " is not a folder that only you can enter. Remove it.", e);
      }
    }
  }

  /** A connection on which the resident awaits a request, or null if none is running. */
  @Nullable SocketChannel connect() throws IOException {
    SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    ByteBuffer greeting = ByteBuffer.allocate(1);
    try {
      channel.connect(address());
      if (channel.read(greeting) == 1 && greeting.get(0) == READY) {
        return channel;
      }
    } catch (IOException absent) {
      // There is no socket, or its resident has ended.
    }
    channel.close();
    return null;
  }

  static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
    out.flush();
  }

  static byte[] readBytes(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > MAX_PAYLOAD) {
      throw new IOException("A message has the impossible length " + length + ".");
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
