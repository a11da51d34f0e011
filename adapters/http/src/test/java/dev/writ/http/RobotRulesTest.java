package dev.writ.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these files, a semicolon stands for a line break. */
class RobotRulesTest {
  private static boolean allows(String file, String path) {
    byte[] bytes = file.replace(";", "\r\n").getBytes(StandardCharsets.UTF_8);
    return RobotRules.parse(bytes).allows(Target.parse("https://api.test" + path));
  }

  @ParameterizedTest
  @CsvSource({
    "Disallow: /a, /ab, false",
    "Disallow: /a, /A, true",
    "Disallow: /a, /b/a, true",
    "Disallow:, /a, true",
    "Disallow: /, /robots.txt, true",
    "Disallow: /a # why, /a, false",
    "Disallow: /a;Allow: /a, /a, true",
    "Allow: /a;Disallow: /a/b, /a/b/c, false",
    "Disallow: /*?id=, /a?id=1, false",
    "Disallow: *.gif$, /a.gif.gif, false",
    "Disallow: *.gif$, /a.gif?x, true",
    "Disallow: /a$, /a$b, true",
    "Disallow: /a$b, /a$b, false",
    "Disallow: /a-%2A, /a-*, false",
    "Disallow: /a-%2A, /a-b, true",
    "Disallow: /ツ, /%e3%83%84, false",
    "Disallow: /%62%61%7A, /baz, false",
    "Disallow: /a%2fb, /a/b, true"
  })
  void a_rule_matches_as_the_rfc_says(String rules, String path, boolean allowed) {
    assertThat(allows("User-agent: *;" + rules, path)).isEqualTo(allowed);
  }

  @ParameterizedTest
  @CsvSource({
    "Disallow: /, true",
    "\uFEFFUSER-AGENT : * ;disallow:/, false",
    "User-agent: writer;Disallow: /, true",
    "User-agent: Writ/1.0;Disallow: /, false",
    "User-agent: writ;;Sitemap: /map;User-agent: other;Disallow: /, false",
    "User-agent: writ;Disallow:;User-agent: other;Disallow: /, true",
    "User-agent: writ;Disallow: /b;User-agent: writ;Disallow: /a, false",
    "User-agent: *;Disallow: /;User-agent: writ, true"
  })
  void the_groups_that_name_us_apply_and_else_those_for_everyone(String file, boolean allowed) {
    assertThat(allows(file, "/a")).isEqualTo(allowed);
  }
}
