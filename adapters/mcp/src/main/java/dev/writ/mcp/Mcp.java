package dev.writ.mcp;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.http.Http;
import dev.writ.json.JsonObject;
import dev.writ.tool.Component;
import dev.writ.tool.ToolProvider;
import java.net.URI;
import java.util.List;

/**
 * The MCP client. Registering it lets manifests declare servers under {@code mcp}, and ends its
 * connections and server processes when the runtime closes. Thread-safe.
 *
 * <p>It connects to nothing until a live run starts. A connection serves one tenant and one set of
 * credentials, and <b>that tenant's runs share it</b>, with whatever state the server keeps.
 *
 * <p>In a manifest, a server has {@code command}, {@code cwd}, {@code env}, {@code url}, {@code
 * headers}, {@code legacy} and {@code connectTimeout}, as in {@link McpServer}, and {@code tools}.
 * A tool's {@code name} is its name at the server, if Writ cannot use that. Settings for a tool
 * that nothing uses are an error. A model sees {@code mcp:fs/read_file} as {@code
 * mcp_fs_read_file}.
 *
 * <p>The client asks {@code server/discover} first, and takes an error, an exit or five seconds of
 * silence for a version before 2026-07-28. A message may have 32 MiB, a list of tools 100 pages,
 * and a call 10 rounds. A server's {@code outputSchema} is not used. A schema's {@code format}, and
 * a {@code pattern} outside RE2's syntax, are checked only by the server, and a reference to
 * another document refuses the start. A result's picture, sound or blob is stored, and replaced by
 * an attachment named {@code file}.
 *
 * <p>HTTP 307, 308 and any 4xx but 408 and 429 mean that nothing happened. The errors -32601 and
 * -32602 fail a call that may have changed something, and -32603 is an unknown outcome. After three
 * unknown outcomes a read fails and an idempotent write is in doubt, but timeouts and HTTP 502, 503
 * and 504 are waited out. A timeout or a cancel tells the server to stop. An HTTP stream of an
 * earlier version is resumed if its events have ids, which does not run the tool again.
 *
 * <p>If every connection is busy for the connect timeout, the call fails with {@code
 * limit_exceeded}. To end a process, the client closes its input, terminates it two seconds later,
 * and kills it after two more.
 */
public final class Mcp implements Component {
  private static final int DEFAULT_MAX_CONNECTIONS = 32;

  private final Http http;
  private final Sessions sessions;
  private final McpProvider provider = new McpProvider(this);

  private Mcp(Http http, int maxConnections) {
    this.http = http;
    this.sessions = new Sessions(maxConnections);
  }

  /** A client with an HTTP client of its own, and at most 32 connections. */
  public static Mcp create() {
    return create(Http.create());
  }

  /** Like {@link #create(Http, int)}, with at most 32 connections. */
  public static Mcp create(Http http) {
    return create(http, DEFAULT_MAX_CONNECTIONS);
  }

  /**
   * A client over this HTTP client, which is released when the runtime closes.
   *
   * @param maxConnections how many processes and HTTP sessions may be open. To open another, the
   *     one that has been unused for longest is ended.
   */
  public static Mcp create(Http http, int maxConnections) {
    if (maxConnections < 1) {
      throw new WritException(
          ErrorCode.INVALID_USE, "maxConnections must be at least 1, not " + maxConnections + ".");
    }
    return new Mcp(requireNonNull(http, "http"), maxConnections);
  }

  /**
   * A server that is started as a process. A run needs a workspace, and the executable under {@code
   * policy.commands}. <b>The process is not sandboxed.</b>
   */
  public McpServer server(String name, List<String> command) {
    return server(name, new StdioEndpoint(List.copyOf(command), ".", JsonObject.EMPTY));
  }

  /** A server that speaks streamable HTTP. A run needs its host under {@code policy.hosts}. */
  public McpServer server(String name, URI url) {
    return server(name, new HttpEndpoint(http, url, JsonObject.EMPTY));
  }

  private McpServer server(String name, Endpoint endpoint) {
    return new McpServer(this, new Server(name, endpoint, false, Server.DEFAULT_CONNECT_TIMEOUT));
  }

  Sessions sessions() {
    return sessions;
  }

  @Override
  public void addTo(Registry registry) {
    registry.provide(ToolProvider.class, provider);
    registry.onClose(this::release);
  }

  /** Sessions go first, since ending one over HTTP is a request. */
  void release() {
    sessions.closeAll();
    http.release();
  }
}
