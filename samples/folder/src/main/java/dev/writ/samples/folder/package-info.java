/** An agent that works on a folder through the MCP filesystem server. */
@NullMarked
package dev.writ.samples.folder;

import org.jspecify.annotations.NullMarked;
