/** Reports runs to OpenTelemetry. */
@NullMarked
package dev.writ.otel;

import org.jspecify.annotations.NullMarked;
