/** Not API. The bridge from the API's static factories to the core, and what both share. */
@NullMarked
package dev.writ.internal;

import org.jspecify.annotations.NullMarked;
