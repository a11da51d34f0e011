/** Answers questions with citations over a folder of documents. */
@NullMarked
package dev.writ.samples.answers;

import org.jspecify.annotations.NullMarked;
