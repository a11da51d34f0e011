package dev.writ.spring;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.server.Authenticator;
import dev.writ.server.Mount;
import dev.writ.server.WritServer;
import dev.writ.tool.Component;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;

/** The beans behind {@link WritServerAutoConfiguration}, which need its optional modules. */
@ConditionalOnClass(name = "dev.writ.server.Mount")
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
final class MountConfiguration {
  @Bean
  Mount writMount(
      Writ writ,
      WritProperties properties,
      ApplicationContext beans,
      ObjectProvider<Flow> flows,
      ObjectProvider<Component> components) {
    WritProperties.Server server = properties.server();
    WritServer.Builder builder =
        WritServer.builder(writ)
            .authenticator(authenticator(beans))
            .flows(offered(writ, flows, server.flows()))
            .replayWith(components.orderedStream().toArray(Component[]::new));
    Optional.ofNullable(server.signIn()).ifPresent(builder::signIn);
    Optional.ofNullable(server.signOut()).ifPresent(builder::signOut);
    Optional.ofNullable(server.workspace()).map(Path::of).ifPresent(builder::workspace);
    Optional.ofNullable(server.maxBodyBytes()).ifPresent(builder::maxBodyBytes);
    Optional.ofNullable(server.requestsPerSecond()).ifPresent(builder::requestsPerSecond);
    return builder.mount(server.maxStreams());
  }

  @Bean
  ServletRegistrationBean<?> writServlet(Mount mount, WritProperties properties) {
    String path = properties.server().path();
    if (!path.matches("(/[\\w-][\\w.-]*)+/?")) {
      throw invalid("writ.server.path must be a path such as /writ, not '" + path + "'.");
    }
    return new ServletRegistrationBean<>(new WritServlet(mount), path.replaceFirst("/?$", "/*"));
  }

  /** The event comes before a graceful shutdown, which would otherwise wait for every stream. */
  @Bean
  ApplicationListener<ContextClosedEvent> writMountCloser(Mount mount, ApplicationContext own) {
    return event -> {
      if (event.getApplicationContext().equals(own)) {
        mount.close();
      }
    };
  }

  private static Authenticator authenticator(ApplicationContext beans) {
    Authenticator own = beans.getBeanProvider(Authenticator.class).getIfAvailable();
    if (beans.containsBean("springSecurityFilterChain")) {
      return SecurityAuthenticator.of(beans, own);
    } else if (own == null) {
      throw invalid(
          "writ.server.enabled needs a way to know callers. Add Spring Security, or a bean of the type "
              + Authenticator.class.getName()
              + ".");
    }
    return own;
  }

  /** A flow is not offered just for being a bean, since an operator chooses its context. */
  private static Flow[] offered(Writ writ, ObjectProvider<Flow> beans, List<String> names) {
    Map<String, List<Flow>> byName =
        beans
            .orderedStream()
            .collect(
                Collectors.groupingBy(
                    flow -> writ.plan(flow).name(), TreeMap::new, Collectors.toList()));
    return names.stream()
        .distinct()
        .flatMap(
            name -> {
              List<Flow> found = byName.get(name);
              if (found == null) {
                throw invalid(
                    "writ.server.flows names "
                        + name
                        + ", and the Flow beans are "
                        + byName.keySet()
                        + ". Use the name that is in the flow.");
              }
              return found.stream();
            })
        .toArray(Flow[]::new);
  }

  private static WritException invalid(String message) {
    return new WritException(ErrorCode.INVALID_USE, message);
  }
}
