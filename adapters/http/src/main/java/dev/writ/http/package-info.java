/** An HTTP client that goes only where a run's policy allows, and the tools that use it. */
@NullMarked
package dev.writ.http;

import org.jspecify.annotations.NullMarked;
