package dev.writ.a2a;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A host and a scripted agent. */
abstract class StubTest {
  final Stub stub = new Stub();
  final Store store = Store.inMemory();
  Writ writ = Trips.host(store);

  @TempDir Path folder;

  @AfterEach
  void close() {
    writ.close();
    stub.close();
  }

  Run run(String settings) {
    return Trips.start(writ, Trips.flow(stub.url, settings), "Book a seat").await();
  }

  static void assertFailed(Run run, ErrorCode code, String... words) {
    assertThat(run.failure())
        .hasValueSatisfying(
            failure -> {
              assertThat(failure.code()).as(failure.message()).isEqualTo(code);
              assertThat(failure.message()).contains(words);
            });
  }

  /** Stops the server first. */
  void assertReplays(Run run, Component... components) {
    stub.close();
    run.export(folder.resolve("run.writ"));
    Replay replay = Envelope.read(folder.resolve("run.writ")).replay(components);
    assertThat(replay.verdict())
        .as("%s %s", replay.differences(), replay.warnings())
        .isEqualTo(Verdict.ACCEPTABLE);
    assertThat(replay.effects()).hasSameSizeAs(run.effects());
  }
}
