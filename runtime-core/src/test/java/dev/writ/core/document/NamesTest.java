package dev.writ.core.document;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
  private static final List<String> VALID = List.of("needs", "uses", "timeout", "time", "id");

  @ParameterizedTest
  @CsvSource({"need,needs", "usse,uses", "TIMEOUT,timeout", "timeot,timeout", "di,id"})
  void the_nearest_name_is_suggested(String given, String meant) {
    assertThat(Names.hint(given, VALID)).isEqualTo(" Did you mean '" + meant + "'?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "x", "foreach"})
  void a_distant_name_is_not(String given) {
    assertThat(Names.hint(given, VALID)).isEmpty();
  }

  @Test
  void a_tie_does_not_depend_on_order() {
    assertThat(Names.hint("ab", List.of("ad", "ac"))).contains("'ac'");
    assertThat(Names.hint("ab", List.of("ac", "ad"))).contains("'ac'");
  }
}
