package dev.writ.samples.refunds;

import dev.writ.flow.Flow;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;

/** The tool and the flow are beans. The starter does the rest. */
@SpringBootApplication(proxyBeanMethods = false)
public class RefundsApplication {
  RefundsApplication() {}

  /** Starts the service. */
  public static void main(String[] args) {
    SpringApplication.run(RefundsApplication.class, args);
  }

  @Bean
  Tool<Bank.Payment> pay(Bank bank) {
    return Tool.keyed(
            "bank.pay",
            Bank.Payment.class,
            (payment, call) -> bank.pay(payment, call.idempotencyKey()))
        .returns(Bank.Receipt.class);
  }

  @Bean
  Flow refund() throws IOException {
    return Flow.parse(
        new ClassPathResource("refund.yaml").getContentAsString(StandardCharsets.UTF_8));
  }
}
