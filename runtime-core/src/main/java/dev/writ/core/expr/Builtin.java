package dev.writ.core.expr;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** The functions that an expression can call. */
enum Builtin {
  SIZE("size", 1, "number"),
  HAS("has", 1, "boolean"),
  STARTS_WITH("startsWith", 2, "boolean"),
  ENDS_WITH("endsWith", 2, "boolean"),
  JSON("json", 1, "string"),
  LINKS("links", 1, "array"),
  TRUSTED("trusted", 2, "boolean");

  static final Map<String, Builtin> BY_NAME =
      Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(f -> f.word, f -> f));

  final String word;
  final int arity;

  /** The JSON type of its result. */
  final String type;

  Builtin(String word, int arity, String type) {
    this.type = type;
    this.word = word;
    this.arity = arity;
  }
}
