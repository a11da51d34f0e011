/** The {@code writ} command. It has no API: hosts embed {@link dev.writ.Writ} instead. */
@NullMarked
package dev.writ.cli;

import org.jspecify.annotations.NullMarked;
