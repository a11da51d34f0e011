/** One support agent as a Spring service, on Writ and on LangChain4j alone. */
@NullMarked
package dev.writ.samples.support;

import org.jspecify.annotations.NullMarked;
