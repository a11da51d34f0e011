package dev.writ.mcp;

import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * An MCP server, from which a Java host takes tools. Immutable: each setting returns a copy.
 *
 * <p>Tools are taken by name, so a server cannot give an agent more by listing more. Each live run
 * asks the server for their descriptions and schemas as it starts, and pins them.
 */
public final class McpServer {
  private final Mcp client;
  private final Server server;

  McpServer(Mcp client, Server server) {
    this.client = client;
    this.server = server;
  }

  /** Sets the folder that the process runs in. The default is the run's workspace. */
  public McpServer cwd(String folder) {
    StdioEndpoint stdio = stdio("cwd");
    return at(new StdioEndpoint(stdio.command(), folder, stdio.env()));
  }

  /**
   * Sets a variable of the process, which inherits none, not even {@code PATH}.
   *
   * @param value text or a {@link Secret}
   */
  public McpServer env(String name, Object value) {
    StdioEndpoint stdio = stdio("env");
    return at(new StdioEndpoint(stdio.command(), stdio.cwd(), stdio.env().with(name, value)));
  }

  /**
   * Sets a header of every HTTP request.
   *
   * @param parts texts and {@linkplain Secret secrets} to join
   */
  public McpServer header(String name, Object... parts) {
    if (!(server.endpoint() instanceof HttpEndpoint remote)) {
      throw Server.invalid("A header needs a server with a url, and this one has a command.");
    }
    JsonObject headers = remote.headers().with(name, List.of(parts));
    return at(new HttpEndpoint(remote.http(), remote.url(), headers));
  }

  /** Speaks 2025-11-25 or earlier without asking, for a server that the question upsets. */
  public McpServer legacy() {
    return new McpServer(
        client, new Server(server.name(), server.endpoint(), true, server.connectTimeout()));
  }

  /** Bounds each request of the handshake, and a listing of tools. The default is a minute. */
  public McpServer connectTimeout(Duration timeout) {
    return new McpServer(
        client, new Server(server.name(), server.endpoint(), server.legacy(), timeout));
  }

  /** {@linkplain #tools(EffectKind, String...) Tools} of the kind {@code once}. */
  public Component tools(String... names) {
    return tools(EffectKind.ONCE, names);
  }

  /**
   * Tools named {@code mcp:SERVER/NAME}, for an agent or a runtime. Registering them also has the
   * runtime end the client's connections when it closes.
   *
   * @param kind what you know them to do. What the server says about them counts for nothing.
   */
  public Component tools(EffectKind kind, String... names) {
    List<Tool<JsonValue>> tools = Stream.of(names).map(name -> tool(kind, name)).toList();
    return registry -> {
      tools.forEach(registry::add);
      registry.onClose(client::release);
    };
  }

  /**
   * One tool, to give a timeout, actions or a look-up hook. <b>Register the {@link Mcp} too</b>, or
   * nothing ends its connections.
   */
  public Tool<JsonValue> tool(EffectKind kind, String name) {
    return tool(kind, name, name);
  }

  /** Like {@link #tool(EffectKind, String)}, for a tool that the server has under another name. */
  public Tool<JsonValue> tool(EffectKind kind, String name, String nameAtServer) {
    if (kind == EffectKind.KEYED) {
      throw Server.invalid("MCP has no idempotency key, so " + name + " cannot be keyed.");
    }
    return new RemoteTool(client.sessions(), server, name, nameAtServer, kind).tool();
  }

  private StdioEndpoint stdio(String setting) {
    if (server.endpoint() instanceof StdioEndpoint stdio) {
      return stdio;
    }
    throw Server.invalid(
        "'" + setting + "' needs a server with a command, and this one has a url.");
  }

  private McpServer at(Endpoint endpoint) {
    return new McpServer(
        client, new Server(server.name(), endpoint, server.legacy(), server.connectTimeout()));
  }
}
