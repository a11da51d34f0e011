/** A client for the tools of MCP servers. Start at {@link dev.writ.mcp.Mcp}. */
@NullMarked
package dev.writ.mcp;

import org.jspecify.annotations.NullMarked;
