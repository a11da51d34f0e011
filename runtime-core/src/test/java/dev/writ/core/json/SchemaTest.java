package dev.writ.core.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest {
  @Test
  void every_violation_has_its_path() {
    Schema schema =
        Schema.of(
            json(
                "{'properties': {'a': {'items': {'type': 'integer'}}, 'b c': {'format': 'date'}}}"));
    assertThat(schema.check(json("{'a': [1, 1.5], 'b c': 'soon'}")))
        .extracting(Violation::path)
        .containsExactlyInAnyOrder("a[1]", "['b c']");
  }

  @Test
  void numbers_are_compared_exactly() {
    Schema schema = Schema.of(json("{'maximum': 9007199254740992}"));
    assertThat(schema.check(json("9007199254740992"))).isEmpty();
    assertThat(schema.check(json("9007199254740993"))).hasSize(1);
  }

  @Test
  void a_pattern_cannot_backtrack() {
    assertThat(Schema.of(json("{'pattern': '^(a+)+$'}")).check(Json.from("a".repeat(10_000) + "b")))
        .hasSize(1);
  }

  @Test
  void a_reference_inside_the_schema_is_followed() {
    Schema schema = Schema.of(json("{'$ref': '#/$defs/n', '$defs': {'n': {'type': 'number'}}}"));
    assertThat(schema.check(Json.from(1))).isEmpty();
    assertThat(schema.check(Json.from("1"))).hasSize(1);
  }

  @Test
  void a_reference_to_the_outside_is_refused_and_never_fetched(@TempDir Path folder)
      throws IOException {
    AtomicInteger requests = new AtomicInteger();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.incrementAndGet();
          exchange.close();
        });
    server.start();
    try {
      Path file = Files.writeString(folder.resolve("schema.json"), "{}");
      for (String target :
          List.of(
              "http://127.0.0.1:" + server.getAddress().getPort() + "/s",
              file.toUri().toString())) {
        assertThat(Schema.faults(Json.object().with("$ref", target))).isNotEmpty();
        assertThat(Schema.faults(Json.object().with("$schema", target))).isNotEmpty();
      }
    } finally {
      server.stop(0);
    }
    assertThat(requests).hasValue(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type': 'text'}",
        "{'required': true}",
        "{'pattern': '(?=a)'}",
        "{'$ref': '#/$defs/none'}",
        "{'$schema': 'https://json-schema.org/draft/2020-12/schema', 'type': 'text'}",
        "{'$schema': 'http://json-schema.org/draft-07/schema#', 'minimum': 'one'}"
      })
  void an_unusable_schema_has_faults(String schema) {
    assertThat(Schema.faults(json(schema))).isNotEmpty();
  }

  @Test
  void an_earlier_draft_is_read_by_its_own_rules() {
    Schema tuple =
        Schema.of(
            json(
                "{'$schema': 'http://json-schema.org/draft-07/schema#', 'items': [{'type': 'string'}]}"));
    assertThat(tuple.check(json("['a', 1]"))).isEmpty();
    assertThat(tuple.check(json("[1]"))).hasSize(1);
  }

  @Test
  void a_schema_that_never_ends_is_a_violation() {
    JsonValue endless = json("{'$ref': '#'}");
    assertThat(Schema.of(endless).check(Json.from(1))).isNotEmpty();
  }

  private static JsonValue json(String text) {
    return Json.parse(text.replace('\'', '"'));
  }
}
