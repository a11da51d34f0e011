package dev.writ.samples.claims;

import dev.writ.tool.EffectKind;
import dev.writ.tool.FromContext;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolMethod;
import dev.writ.tool.ToolParam;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** The agent's tools. Each gets the customer from the run's context, which no model can set. */
@Service
class Payouts {
  record Account(String iban) {}

  record Paid(String reference) {}

  private final JdbcClient database;

  Payouts(JdbcClient database) {
    this.database = database;
  }

  @ToolMethod(kind = EffectKind.READ, description = "Gives the customer's account on file.")
  public Account account(@FromContext String customer) {
    return database
        .sql("SELECT iban FROM customer WHERE login = ?")
        .param(customer)
        .query(Account.class)
        .single();
  }

  /**
   * The table stands in for a bank. A call that is sent again has the same key, and adds no row.
   */
  @ToolMethod(kind = EffectKind.KEYED, description = "Pays a claim.")
  public Paid pay(
      @ToolParam(description = "The receipt's number, in capitals.")
          @Pattern(regexp = "[A-Z0-9/-]{1,40}")
          String receipt,
      @ToolParam(description = "The amount.") @Positive @Digits(integer = 9, fraction = 2)
          BigDecimal euros,
      @ToolParam(description = "The account that gets the money.")
          @Pattern(regexp = "[A-Z]{2}[A-Z0-9]{10,32}")
          String iban,
      @FromContext String customer,
      ToolCall call) {
    database
        .sql("INSERT INTO payout VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")
        .params(call.idempotencyKey(), customer, receipt, euros, iban)
        .update();
    return new Paid(call.idempotencyKey());
  }
}
