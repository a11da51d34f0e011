package dev.writ.server;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;

/**
 * One request and the way to answer it, as a host's own web server gives them to a {@link Mount}.
 * One thread uses it.
 */
public interface Transport {
  /** The method, such as {@code GET}. */
  String method();

  /** The path below the mount, percent-decoded. It begins with a slash. */
  String path();

  /** What follows the question mark, still encoded, or the empty string. */
  String query();

  /** A header by its name in any case. */
  Optional<String> header(String name);

  /** The client's address. */
  String address();

  /** The request's body. It is asked for at most once. */
  InputStream body() throws IOException;

  /**
   * Begins the reply, once. Flushing the stream must send what was written, and closing it ends the
   * reply.
   */
  OutputStream reply(int status, Map<String, String> headers) throws IOException;
}
