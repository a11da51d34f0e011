/** Model providers, embeddings and the scripted model. Start at {@link dev.writ.models.Models}. */
@NullMarked
package dev.writ.models;

import org.jspecify.annotations.NullMarked;
