package dev.writ.cli;

import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.server.internal.RunJson;

/** What a command has to say, for programs and for people. */
record Report(Exit exit, JsonObject json, Page text, boolean isError) {
  Report(Exit exit, JsonObject json, Page text) {
    this(exit, json, text, false);
  }

  /** Of a command that has printed its answers as it went. */
  static Report silent(Exit exit) {
    return new Report(exit, JsonObject.EMPTY, new Page());
  }

  static Report of(WritException error) {
    Failure failure = error.failure();
    JsonObject json = RunJson.failure(failure);
    Page text = new Page().line("Error: " + failure.code());
    if (error.problems().isEmpty()) {
      text.lines("  ", failure.message());
    } else {
      error.problems().forEach(problem -> text.line("  " + problem));
      json = json.with("problems", error.problems().stream().map(RunJson::problem).toList());
    }
    return new Report(Exit.of(error.code()), Json.object().with("error", json), text, true);
  }

  /** This report with another as a member of its document, and below its text. */
  Report with(String member, Report part) {
    Page both = new Page().lines("", text + "\n" + part.text);
    return new Report(exit, json.with(member, part.json), both, isError);
  }
}
