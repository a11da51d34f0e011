package dev.writ.samples.refunds;

import dev.writ.json.Json;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Service;

/**
 * Stands in for a payment provider. A payment is a file named by its idempotency key, so a repeat
 * adds none.
 */
@Service
class Bank {
  record Payment(@NotBlank String order, @Positive BigDecimal euros) {}

  record Receipt(String reference) {}

  private final Path folder;

  Bank(@Value("${bank.folder}") String folder) {
    this.folder = Path.of(folder);
  }

  Receipt pay(Payment payment, String idempotencyKey) throws IOException {
    Files.writeString(
        Files.createDirectories(folder).resolve(idempotencyKey), Json.from(payment).toString());
    return new Receipt(idempotencyKey);
  }
}
