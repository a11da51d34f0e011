package dev.writ.samples.support;

import static dev.writ.testkit.WritAssertions.assertThatReplay;

import org.junit.jupiter.api.Test;

class ReplayTest {
  @Test
  void todays_agent_repeats_the_recorded_ticket() {
    var agent = WritSupport.support(Fakes.MODEL, new Fakes());
    assertThatReplay("ticket.writ").against(agent).isAcceptable().called("refund", 1);
  }
}
