package dev.writ.core.shell;

import dev.writ.core.document.TextForm;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A simple command, as a prefix sees it.
 *
 * @param words those after the program's name, with those of a command that it wraps
 * @param recognised whether the table names its subcommand
 * @param wrapper the command that runs this one
 */
record Command(Program program, List<Word> words, boolean recognised, @Nullable Command wrapper) {
  Arguments arguments() {
    return new Arguments(program, words, false);
  }

  /** Its arguments as a prefix compares them. */
  Arguments arguments(TextForm form) {
    return new Arguments(program, words.stream().map(word -> word.in(form)).toList(), false);
  }
}
