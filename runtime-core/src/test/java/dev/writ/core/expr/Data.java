package dev.writ.core.expr;

import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.util.Optional;

/** A scope over fixed values. */
record Data(JsonValue inputs) implements Scope {
  static final Data SAMPLE =
      new Data(
          Json.parse(
              """
              {"n": 2, "big": 9007199254740993, "s": "s3cret", "yes": true, "nil": null,
               "list": [10, 20], "key": "x y", "map": {"x y": 1, "a-b": 2, "in": 3},
               "code": "${{ inputs.s }}"}
              """));

  @Override
  public Optional<JsonValue> variable(String name) {
    return Optional.of(inputs).filter(unused -> name.equals("inputs"));
  }

  @Override
  public Optional<JsonValue> step(String id, Reference.Source part) {
    return Optional.ofNullable(
        switch (part) {
          case OUTPUT -> id.equals("ran") ? Json.object().with("text", "hi") : null;
          case STATUS -> Json.from(id.equals("broke") ? "failed" : "succeeded");
          case ERROR -> id.equals("broke") ? Json.object().with("code", "timeout") : null;
          case VARIABLE -> null;
        });
  }
}
