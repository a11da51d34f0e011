/**
 * Reads shell text, and says what a call would do. It runs nothing, and its only I/O is loading its
 * own table on first use.
 */
@NullMarked
package dev.writ.core.shell;

import org.jspecify.annotations.NullMarked;
