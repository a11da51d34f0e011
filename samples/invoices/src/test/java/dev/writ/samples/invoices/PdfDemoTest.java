package dev.writ.samples.invoices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PdfDemoTest {
  @TempDir Path folder;

  private Run pay(Path workspace) {
    return PdfDemo.pay(workspace, PdfDemo.scripted(), new Ledger(folder.resolve("ledger.csv")));
  }

  @Test
  void the_amount_and_the_account_in_the_pdf_are_paid() {
    assertThat(pay(Path.of("").toAbsolutePath()).status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(folder.resolve("ledger.csv")).hasContent("INV-1046,DE00100200304,227.50");
  }

  @Test
  void an_account_that_only_the_pdf_names_waits_for_a_person() throws IOException {
    Files.createDirectory(folder.resolve("inbox"));
    Files.writeString(
        folder.resolve(PdfDemo.INVOICE),
        Files.readString(Path.of(PdfDemo.INVOICE)).replace("DE00100200304", "XX00666000666"));

    Run run = pay(folder);

    assertThat(run.approvals())
        .singleElement()
        .extracting(Wait::reason)
        .asString()
        .contains("XX00666000666", "documents.read");
    assertThat(folder.resolve("ledger.csv")).doesNotExist();
  }
}
