/** Tools for files and processes on the host, each confined to what policy grants. */
@NullMarked
package dev.writ.local;

import org.jspecify.annotations.NullMarked;
