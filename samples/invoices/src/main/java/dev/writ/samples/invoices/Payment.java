package dev.writ.samples.invoices;

import dev.writ.annotation.Trusted;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.util.Locale;

/**
 * A payment. Writ checks its constraints before a rule, an approver or a tool sees it, and asks a
 * person unless {@link Suppliers} gave its account.
 */
record Payment(
    @NotBlank String invoice,
    @Trusted("accounts") @NotBlank String iban,
    @Positive @Digits(integer = 12, fraction = 2) BigDecimal amount) {

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%s (%,.2f to %s)", invoice, amount, iban);
  }
}
