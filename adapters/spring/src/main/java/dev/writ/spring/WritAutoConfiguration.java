package dev.writ.spring;

import dev.writ.Schedule;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.model.Prices;
import dev.writ.otel.Telemetry;
import dev.writ.policy.Policy;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.io.Resource;

/**
 * Builds the application's {@link Writ} from the properties and from every bean that is a {@link
 * Component}, a {@link Schedule} or a {@link WritCustomizer}, and plans every {@link Flow} bean. It
 * does nothing if the application has a {@code Writ} bean of its own.
 */
@AutoConfiguration
@ConditionalOnMissingBean(Writ.class)
@EnableConfigurationProperties(WritProperties.class)
@Import({WritHealth.OnBoot3.class, WritHealth.OnBoot4.class})
public final class WritAutoConfiguration {
  WritAutoConfiguration() {}

  /** The last step of building, which telemetry takes over. */
  interface Finisher {
    Writ build(Writ.Builder builder);
  }

  @Bean
  @ConditionalOnMissingBean
  Store writStore(WritProperties properties, ObjectProvider<DataSource> dataSources) {
    return Stores.open(properties, dataSources);
  }

  /** Unfinished runs go on as soon as this is built, and their tools may need the host's tables. */
  @Bean
  @DependsOnDatabaseInitialization
  Writ writ(
      WritProperties properties,
      Store store,
      ObjectProvider<Component> components,
      ObjectProvider<Flow> flows,
      ObjectProvider<Schedule> schedules,
      ObjectProvider<Dispatcher> dispatchers,
      ObjectProvider<DataSource> dataSources,
      ObjectProvider<WritCustomizer> customizers,
      ObjectProvider<Finisher> finishers)
      throws IOException {
    List<Flow> planned = flows.orderedStream().toList();
    Writ.Builder builder =
        configured(properties)
            .store(store)
            .transactions(Stores.transactions(properties, dataSources));
    components.orderedStream().forEach(builder::register);
    schedules.orderedStream().forEach(builder::schedule);
    Dispatcher dispatcher = dispatchers.getIfAvailable();
    if (dispatcher != null) {
      builder.dispatcher(dispatcher);
    } else if (properties.store() == WritProperties.StoreKind.POSTGRES) {
      builder.dispatcher(Stores.dispatcher(properties.postgres(), dataSources));
    }
    customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
    Writ writ = finishers.getIfAvailable(() -> Writ.Builder::build).build(builder);
    try {
      planned.forEach(writ::plan);
      return writ;
    } catch (RuntimeException e) {
      writ.close();
      throw e;
    }
  }

  private static Writ.Builder configured(WritProperties properties) throws IOException {
    Writ.Builder builder = Writ.builder();
    Resource policy = properties.policy();
    if (policy != null) {
      builder.policy(Policy.parse(policy.getContentAsString(StandardCharsets.UTF_8)));
    }
    Resource prices = properties.prices();
    if (prices != null) {
      builder.register(Prices.parse(prices.getContentAsString(StandardCharsets.UTF_8)));
    }
    Optional.ofNullable(properties.closeTimeout()).ifPresent(builder::closeTimeout);
    Optional.ofNullable(properties.autoResume()).ifPresent(builder::autoResume);
    return builder;
  }

  @Bean
  WritShutdown writShutdown(Writ writ) {
    return new WritShutdown(writ);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "dev.writ.otel.Telemetry")
  static class WithTelemetry {
    @Bean
    Finisher writFinisher(ObjectProvider<Telemetry> telemetry) {
      Telemetry given = telemetry.getIfAvailable();
      return given == null ? Writ.Builder::build : given::build;
    }
  }
}
