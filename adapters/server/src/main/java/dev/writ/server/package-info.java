/**
 * Serves a runtime's runs over HTTP, to programs and to people. Start with {@link
 * dev.writ.server.WritServer}.
 */
@NullMarked
package dev.writ.server;

import org.jspecify.annotations.NullMarked;
