/**
 * The JSON documents that the HTTP API and the command line share. Their members are a contract,
 * and these classes are not.
 */
@NullMarked
package dev.writ.server.internal;

import org.jspecify.annotations.NullMarked;
