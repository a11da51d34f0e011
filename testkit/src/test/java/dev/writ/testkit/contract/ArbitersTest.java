package dev.writ.testkit.contract;

import dev.writ.core.verify.Arbiters;
import dev.writ.verify.Arbiter;
import org.junit.jupiter.api.Nested;

class ArbitersTest {
  @Nested
  class Unanimous extends ArbiterContract {
    @Override
    protected Arbiter arbiter() {
      return Arbiters.UNANIMOUS;
    }
  }

  @Nested
  class Quorum extends ArbiterContract {
    @Override
    protected Arbiter arbiter() {
      return Arbiters.QUORUM;
    }
  }

  @Nested
  class StrictFirstFailure extends ArbiterContract {
    @Override
    protected Arbiter arbiter() {
      return Arbiters.STRICT_FIRST_FAILURE;
    }
  }
}
