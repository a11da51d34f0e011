package dev.writ.samples.invoices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.replay.Envelope;
import dev.writ.run.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @TempDir Path folder;

  @Test
  void each_invoice_is_paid_once_through_a_kill() throws IOException {
    Path ledger = Files.writeString(folder.resolve("ledger.csv"), "left by an earlier demo\n");
    List<String> story = new ArrayList<>();

    new Demo(folder, story::add).tell();

    List<String> invoices = Files.readAllLines(Path.of("invoices.csv"));
    assertThat(Files.readAllLines(ledger)).isEqualTo(invoices.subList(1, invoices.size()));
    assertThat(Envelope.read(folder.resolve("december.writ")).run().events())
        .extracting(Event::type)
        .containsSubsequence(
            "approval.granted", "effect.in_doubt", "effect.reconciled", "run.succeeded");
    assertThat(story).as("one screen").hasSizeBetween(7, 24);
  }
}
