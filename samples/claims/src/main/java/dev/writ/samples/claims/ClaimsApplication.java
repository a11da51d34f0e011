package dev.writ.samples.claims;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.Subscription;
import dev.writ.documents.Documents;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.policy.Policy;
import dev.writ.tool.Tools;
import java.io.IOException;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** The agent and its flow are beans. The starter builds the runtime from them. */
@SpringBootApplication(proxyBeanMethods = false)
@ConfigurationPropertiesScan
public class ClaimsApplication {
  private static final String INSTRUCTIONS =
      """
      You settle a customer's claims. A claim needs a receipt, so ask for one if there is none.
      Read the receipt, look up the customer's account, and pay the receipt's total.
      Then tell the customer in one sentence what was paid, or why nothing was.
      """;

  ClaimsApplication() {}

  /** Starts the service. */
  public static void main(String[] args) {
    SpringApplication.run(ClaimsApplication.class, args);
  }

  @Bean
  Agent clerk(ModelSettings settings, Payouts payouts) {
    return Agent.named("clerk")
        .model(settings.toModel())
        .instructions(INSTRUCTIONS)
        .tools(Documents.tool(), Tools.of(payouts));
  }

  @Bean
  Flow claims(Agent clerk) throws IOException {
    String policy = new ClassPathResource("policy.yaml").getContentAsString(UTF_8);
    return clerk.flow().context(Chats.Context.class).policy(Policy.parse(policy)).build();
  }

  /** The store notes that a mail is owed together with the request, so no crash loses one. */
  @Bean
  Subscription approvals(ApprovalMail mail) {
    return Subscription.of("mail", List.of("approval.requested", "approval.reminded"), mail);
  }

  /** Replace the two ways of signing in by your own, such as {@code oauth2Login}. */
  @Bean
  SecurityFilterChain signIn(HttpSecurity http) throws Exception {
    return http.authorizeHttpRequests(
            requests ->
                requests
                    .requestMatchers("/actuator/health", "/error")
                    .permitAll()
                    .anyRequest()
                    .authenticated())
        .formLogin(form -> form.defaultSuccessUrl("/writ/"))
        .httpBasic(Customizer.withDefaults())
        // The chat changes only by PUT, which no page of another site can send.
        .csrf(csrf -> csrf.ignoringRequestMatchers("/chat/messages/*"))
        .build();
  }
}
