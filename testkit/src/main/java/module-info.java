/** Assertions, recordings, a crash sweep, and a contract test for each SPI. */
module dev.writ.testkit {
  requires transitive dev.writ;
  requires transitive org.assertj.core;
  requires transitive org.junit.jupiter.api;
  requires java.sql;

  exports dev.writ.testkit;
  exports dev.writ.testkit.contract;

  // JUnit calls the contracts' tests by reflection.
  opens dev.writ.testkit.contract;
}
