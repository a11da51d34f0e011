package dev.writ.core.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.Vote;
import java.util.List;
import org.junit.jupiter.api.Test;

class VerificationsTest {
  @Test
  void a_long_reason_is_never_cut_inside_a_character() {
    String start = "x".repeat(7999);
    assertThat(recorded(start + "😀 and more")).containsExactly(start + "…");
    assertThat(recorded(start + "y and more")).containsExactly(start + "y…");
    assertThat(recorded(start + "y")).containsExactly(start + "y");
  }

  private static List<String> recorded(String reason) {
    return Verifications.reasons(Verifications.output(Vote.fail(reason), List.of(), "", List.of()));
  }
}
