package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          *.md a.md true
          *.md deep/er/a.md true
          *.md a.mdx false
          ./*.md deep/a.md false
          src/*.java src/a/B.java false
          src/**/*.java src/B.java true
          src/**/*.java src/a/b/C.java true
          src/**/*.java test/src/C.java false
          *.{md,txt} a.txt true
          {a,b{1,2}} b2 true
          ?.md 🙂.md true
          ?.md ab.md false
          [id].tsx [id].tsx true
          a*b*c abxbc true
          """)
  void a_glob_matches_as_documented(String glob, String path, boolean matches) {
    assertThat(new Glob(glob).matches(path)).isEqualTo(matches);
  }

  @Test
  void no_glob_takes_exponential_time() {
    assertThat(new Glob("*a".repeat(100) + "b").matches("a".repeat(255))).isFalse();
    assertThatThrownBy(() -> new Glob("{a,b}".repeat(50))).hasMessageContaining("64 alternatives");
  }
}
