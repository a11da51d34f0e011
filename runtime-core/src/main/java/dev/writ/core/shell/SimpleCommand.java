package dev.writ.core.shell;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A simple command as the parser found it. Later text may still change what is known of it. */
final class SimpleCommand {
  final List<Word> words = new ArrayList<>();

  /** The files that it redirects output to. */
  final List<Word> outputs = new ArrayList<>();

  /** The files that it redirects input from. */
  final List<Word> inputs = new ArrayList<>();

  /** Its here-document or here-string. */
  @Nullable Word stdin;

  /** Where it runs, from where the call starts; null if that is not known. */
  @Nullable String folder;

  /** Whether the script can exit with 0 only if this command ran to its end and did so too. */
  boolean decisive = true;

  SimpleCommand(@Nullable String folder) {
    this.folder = folder;
  }
}
