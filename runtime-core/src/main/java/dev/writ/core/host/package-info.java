/** What the host holds: the builder, the API's methods, admission, and views of runs. */
@NullMarked
package dev.writ.core.host;

import org.jspecify.annotations.NullMarked;
