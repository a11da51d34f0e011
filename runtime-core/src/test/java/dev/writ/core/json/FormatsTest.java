package dev.writ.core.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
  private static boolean fits(JsonObject schema, String text) {
    return Schema.of(schema).check(Json.from(text)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          date-time     | 1985-04-12T23:20:50.52Z 1985-04-12t23:20:50+01:00 | 1985-04-12T23:20Z 1985-02-30T23:20:50Z 1985-04-12T23:20:50+01 1985-04-12T23:20:50Zx
          date          | 2024-02-29                                        | 2023-02-29 2024-2-9 +12024-02-09
          time          | 08:30:06Z 08:30:06.5-08:00                        | 08:30:06 08:30Z 24:00:00Z
          duration      | P1Y2M3DT4H5M6S P2W                                | P PT1D 1D
          uri           | http://u:p@example.com:80/a?b#c http://[::1]:80 mailto:a@b.c urn:a:b:c file:///a a:/b http://a_b | http://example.com:abc/path http://a:1:2/ http://a@b@c/ //a /a
          uri-reference | //a:1/b /a a/b:c ?q:r #f:g a                      | //a:b/c
          iri           | http://例え.jp:80/パス                              | http://例え.jp:x/
          email         | a.b@example.com                                   | a..b@example.com a@ a
          hostname      | www.example.com                                   | -a.com a_b.com
          ipv4          | 192.168.0.1                                       | 256.1.1.1 01.1.1.1
          ipv6          | ::1 1:2:3:4:5:6:7:8                               | 12345:: ::1%eth0
          uuid          | 2eb8aa08-aa98-11ea-b4aa-73b441d16380              | 2eb8aa08aa9811eab4aa73b441d16380
          """)
  void a_format_takes_what_json_schema_does_in_every_draft(
      String format, String valid, String invalid) {
    JsonObject current = Json.object().with("format", format);
    for (JsonObject schema :
        List.of(current, current.with("$schema", "http://json-schema.org/draft-07/schema#"))) {
      assertThat(valid.split(" "))
          .allMatch(text -> fits(schema, text))
          .noneMatch(text -> fits(schema, text + "\n"));
      assertThat(invalid.split(" ")).noneMatch(text -> fits(schema, text));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {" ", "\t", "\u000b", "\u00a0", "\u2003", "\u2029", "\ufeff"})
  void white_space_is_that_of_json_schema_inside_and_outside_a_class(String space) {
    for (String pattern :
        List.of("^\\s$", "^[\\s]$", "^[^\\S]$", "^[]\\s-]$", "^[[:digit:]\\s]$")) {
      JsonObject schema = Json.object().with("pattern", pattern);

      assertThat(fits(schema, space)).as(pattern).isTrue();
      assertThat(List.of("a", "\u200b", "🙂")).as(pattern).noneMatch(text -> fits(schema, text));
    }
    assertThat(fits(Json.object().with("pattern", "\\S"), space)).isFalse();
  }

  @Test
  void an_escaped_or_quoted_backslash_starts_no_class() {
    assertThat(List.of("^\\\\s$", "^\\Q\\s\\E$", "^[\\\\s]+$"))
        .allMatch(pattern -> fits(Json.object().with("pattern", pattern), "\\s"));
  }
}
