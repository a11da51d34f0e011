/**
 * {@link dev.writ.langchain4j.LangChain4j} puts LangChain4j's models and tools behind Writ's gate,
 * and {@link dev.writ.langchain4j.GovernedChatModel} lets an AI Service use them inside a step.
 */
@NullMarked
package dev.writ.langchain4j;

import org.jspecify.annotations.NullMarked;
