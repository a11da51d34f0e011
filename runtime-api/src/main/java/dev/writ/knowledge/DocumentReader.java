package dev.writ.knowledge;

import dev.writ.error.WritException;
import java.util.List;
import java.util.Optional;

/** Gives the text of files such as PDFs, so that a dataset can index them. Thread-safe. */
@FunctionalInterface
public interface DocumentReader {
  /**
   * A file's parts in order. The same bytes must always give the same parts.
   *
   * @param name the file's path, whose extension may help to tell its format
   * @return empty if the file is plain text, or in no format that this reader knows
   * @throws WritException if it is such a document and has no text to give. A dataset then skips
   *     it.
   */
  Optional<List<DocumentPart>> read(String name, byte[] bytes);
}
