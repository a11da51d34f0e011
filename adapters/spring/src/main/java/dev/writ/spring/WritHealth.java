package dev.writ.spring;

import dev.writ.Subscription;
import dev.writ.Writ;
import dev.writ.error.WritException;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.spi.Store;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Up while the store can be read. Blocked runs and subscriptions that lag are only details, since
 * restarting the host would not help them.
 */
record WritHealth(String status, Map<String, Object> details) {
  private static final String ENABLED = "management.health.writ.enabled";

  static WritHealth of(Store store, Writ writ, WritShutdown shutdown) {
    if (!shutdown.isRunning()) {
      return new WritHealth("OUT_OF_SERVICE", Map.of());
    }
    try {
      Map<String, Object> details = new LinkedHashMap<>();
      details.put(
          "blockedRuns", store.journal().find(RunQuery.all().status(RunStatus.BLOCKED)).size());
      Map<String, Object> subscriptions = new LinkedHashMap<>();
      for (Subscription.Status one : writ.subscriptions()) {
        subscriptions.put(
            one.name(),
            Map.of(
                "owed", one.owed(), "lagSeconds", one.lag().toSeconds(), "served", one.isServed()));
      }
      if (!subscriptions.isEmpty()) {
        details.put("subscriptions", subscriptions);
      }
      return new WritHealth("UP", details);
    } catch (WritException e) {
      return new WritHealth("DOWN", Map.of("error", e.code().code()));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @ConditionalOnProperty(name = ENABLED, matchIfMissing = true)
  static class OnBoot4 {
    @Bean
    HealthIndicator writHealthIndicator(Store store, Writ writ, WritShutdown shutdown) {
      return () -> {
        WritHealth health = of(store, writ, shutdown);
        return Health.status(health.status()).withDetails(health.details()).build();
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @ConditionalOnProperty(name = ENABLED, matchIfMissing = true)
  static class OnBoot3 {
    @Bean
    org.springframework.boot.actuate.health.HealthIndicator writHealthIndicator(
        Store store, Writ writ, WritShutdown shutdown) {
      return () -> {
        WritHealth health = of(store, writ, shutdown);
        return org.springframework.boot.actuate.health.Health.status(health.status())
            .withDetails(health.details())
            .build();
      };
    }
  }
}
