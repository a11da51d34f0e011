/**
 * For Spring AI 1.1 and 2. {@link dev.writ.spring.ai.SpringAi} puts its models and tools behind
 * Writ's gate, and {@link dev.writ.spring.ai.GovernedChatModel} lets a chat client use them inside
 * a step.
 */
@NullMarked
package dev.writ.spring.ai;

import org.jspecify.annotations.NullMarked;
