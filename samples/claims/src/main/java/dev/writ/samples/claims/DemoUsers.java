package dev.writ.samples.claims;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;

/**
 * People to try the service with. They exist only under the profile {@code demo}, and their
 * password is new at each start unless {@code demo.password} sets it.
 */
@Configuration(proxyBeanMethods = false)
@Profile("demo")
class DemoUsers {
  private static final Logger LOG = LoggerFactory.getLogger(DemoUsers.class);

  /** The customers are given by name, each with an account. */
  @ConfigurationProperties(prefix = "demo", ignoreUnknownFields = false)
  record Settings(
      Map<String, String> customers, List<String> supervisors, @DefaultValue("") String password) {}

  @Bean
  UserDetailsService users(Settings demo, JdbcClient database) {
    String password = demo.password();
    if (password.isBlank()) {
      password = UUID.randomUUID().toString();
      LOG.warn("The demo users' password is {}", password);
    }
    InMemoryUserDetailsManager users = new InMemoryUserDetailsManager();
    User.UserBuilder user = User.builder().password("{noop}" + password);
    for (Map.Entry<String, String> customer : demo.customers().entrySet()) {
      users.createUser(user.username(customer.getKey()).roles("CUSTOMER").build());
      database
          .sql("INSERT INTO customer VALUES (?, ?, ?) ON CONFLICT DO NOTHING")
          .params(customer.getKey(), "chat-" + customer.getKey(), customer.getValue())
          .update();
    }
    for (String name : demo.supervisors()) {
      // The first role opens the console, and the second is the one that the policy asks for.
      users.createUser(user.username(name).roles("WRIT_APPROVER", "WRIT_ROLE_supervisor").build());
    }
    return users;
  }
}
