package dev.writ.core.event;

import dev.writ.run.RunId;
import java.util.Set;

/**
 * A run's part in the business keys that a parent, its children and theirs share.
 *
 * @param founder the run that started the first child
 * @param claimed the fingerprints of the keys that this run took over from its source, or from its
 *     session's earlier runs
 */
public record Family(RunId founder, Set<String> claimed) {}
