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
