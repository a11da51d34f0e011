/**
 * The runtime: the driver that carries out the decider's decisions, with its threads and its store.
 */
@NullMarked
package dev.writ.core.engine;

import org.jspecify.annotations.NullMarked;
