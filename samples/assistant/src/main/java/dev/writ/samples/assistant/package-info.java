/** A LangChain4j AI Service that survives a kill, and replays. */
@NullMarked
package dev.writ.samples.assistant;

import org.jspecify.annotations.NullMarked;
