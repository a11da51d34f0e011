/** Reads YAML and JSON into values that remember their place, and collects what is wrong there. */
@NullMarked
package dev.writ.core.document;

import org.jspecify.annotations.NullMarked;
