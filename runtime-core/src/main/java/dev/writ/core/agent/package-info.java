/** Models as tools, and the agent loop as a step that has nothing but its context. */
@NullMarked
package dev.writ.core.agent;

import org.jspecify.annotations.NullMarked;
