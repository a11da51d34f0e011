package dev.writ.spring;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * Mounts the HTTP API and the console in the application's own web server, if {@code
 * writ.server.enabled} is true. That also works with a {@code Writ} bean of the application's own.
 */
@AutoConfiguration(after = WritAutoConfiguration.class)
@ConditionalOnBooleanProperty("writ.server.enabled")
@EnableConfigurationProperties(WritProperties.class)
@Import(MountConfiguration.class)
public final class WritServerAutoConfiguration {
  WritServerAutoConfiguration() {}

  /** Stops the start before any bean is made, rather than leave the property without effect. */
  @Bean
  static BeanFactoryPostProcessor writServerCheck() {
    return beans -> {
      if (!beans.containsBeanDefinition("writServlet")) {
        throw new WritException(
            ErrorCode.INVALID_USE,
            "writ.server.enabled needs a servlet web application, and dev.writ:writ-server on its class path.");
      }
    };
  }
}
