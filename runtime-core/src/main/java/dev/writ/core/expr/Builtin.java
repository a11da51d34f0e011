package dev.writ.core.expr;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** The functions that an expression can call. */
enum Builtin {
  SIZE("size", 1),
  HAS("has", 1),
  STARTS_WITH("startsWith", 2),
  ENDS_WITH("endsWith", 2),
  JSON("json", 1);

  static final Map<String, Builtin> BY_NAME =
      Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(f -> f.word, f -> f));

  final String word;
  final int arity;

  Builtin(String word, int arity) {
    this.word = word;
    this.arity = arity;
  }
}
