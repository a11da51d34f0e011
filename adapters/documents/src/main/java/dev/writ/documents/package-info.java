/** The text of PDF, Office, HTML and mail files. See {@link dev.writ.documents.Documents}. */
@NullMarked
package dev.writ.documents;

import org.jspecify.annotations.NullMarked;
