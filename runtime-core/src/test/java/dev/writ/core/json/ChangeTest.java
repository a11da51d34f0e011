package dev.writ.core.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import org.junit.jupiter.api.Test;

class ChangeTest {
  @Test
  void an_excerpt_is_never_cut_inside_a_character() {
    String many = "😀".repeat(200);
    Change atTheStart = new Change("text", Json.from(many), Json.from("other"));
    assertThat(atTheStart.beforeExcerpt()).isEqualTo("\"" + "😀".repeat(79) + "…");
    Change atTheEnd = new Change("text", Json.from(many + "xa"), Json.from(many + "xb"));
    assertThat(atTheEnd.afterExcerpt()).isEqualTo("…" + "😀".repeat(20) + "xb\"");
  }
}
