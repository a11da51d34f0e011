/**
 * The SPIs of retrieval, reasoning and long-term memory. {@code writ-retrieval} turns them into
 * steps and tools.
 */
@NullMarked
package dev.writ.knowledge;

import org.jspecify.annotations.NullMarked;
