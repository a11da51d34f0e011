package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;

/** What a command printed, and how it exited. None may ever print a stack trace. */
record Outcome(int exit, String out, String err) {
  Outcome {
    assertThat(out + err).doesNotContain("\tat ", "Exception in thread", "java.lang.");
  }

  Outcome exits(int code) {
    assertThat(exit).as("%s%s", out, err).isEqualTo(code);
    return this;
  }

  /** Parsing refuses trailing text, so this also shows that there is exactly one document. */
  JsonObject json() {
    return Json.parse(out).asObject();
  }

  /** The value at a path such as {@code waiting.0.id}; a string without its quotes. */
  String at(String path) {
    JsonValue value = json();
    for (String name : path.split("\\.")) {
      value =
          value instanceof JsonArray array
              ? array.items().get(Integer.parseInt(name))
              : value.asObject().get(name);
    }
    return value instanceof JsonString text ? text.value() : value.toString();
  }

  Outcome fails(int code, String error) {
    assertThat(exits(code).at("error.code")).as(out).isEqualTo(error);
    return this;
  }
}
