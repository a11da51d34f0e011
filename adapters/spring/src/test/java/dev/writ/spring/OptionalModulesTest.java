package dev.writ.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.server.Authenticator;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import dev.writ.tool.Tool;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.catalina.webresources.TomcatURLStreamHandlerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;

/**
 * A filtering class loader would not do here, since the starter's classes link through their own.
 */
class OptionalModulesTest {
  /** Starts an application, and a run in it. */
  public static final class Application implements Callable<String> {
    @Override
    public String call() {
      try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
        TestPropertyValues.of("writ.store=memory").applyTo(context);
        context.registerBean(Tool.class, () -> Tool.read("echo", String.class, text -> text));
        context.register(WritAutoConfiguration.class, WritServerAutoConfiguration.class);
        context.refresh();
        Flow flow = Flow.builder("echoing").step("a", "echo", step -> step.with("hi")).build();
        return context
            .getBean(Writ.class)
            .start(flow, RunId.of("r1"), Map.of())
            .await()
            .status()
            .toString();
      }
    }
  }

  /** Mounts the API behind an authenticator of its own, and asks who it is. */
  @EnableAutoConfiguration
  public static class Mounted implements Callable<String> {
    @Bean
    Authenticator everybody() {
      return request -> Optional.of(Caller.of("ana", Role.VIEWER));
    }

    @Override
    public String call() throws IOException {
      TomcatURLStreamHandlerFactory.disable(); // Only one class loader in a JVM can register it.
      try (var context =
          new SpringApplicationBuilder(Mounted.class)
              .registerShutdownHook(false)
              .properties(
                  "writ.store=memory",
                  "writ.server.enabled=true",
                  "server.address=127.0.0.1",
                  "server.port=0")
              .run()) {
        String me =
            context
                .getEnvironment()
                .resolvePlaceholders("http://127.0.0.1:${local.server.port}/writ/api/v1/me");
        try (InputStream body = URI.create(me).toURL().openStream()) {
          return Json.parse(new String(body.readAllBytes(), StandardCharsets.UTF_8))
              .asObject()
              .get("name")
              .asText();
        }
      }
    }
  }

  @Test
  void the_api_is_mounted_without_spring_security_or_jetty() throws Exception {
    assertThat(without("(spring-(boot-)?security|spring-jdbc|jetty)-.*", Mounted.class))
        .isEqualTo("ana");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spring-(jdbc|orm)-.*",
        "spring-(jdbc|orm|tx)-.*",
        "(spring-(security|web)|tomcat).*"
      })
  void the_starter_works_without_these_jars(String absent) throws Exception {
    assertThat(without(absent, Application.class)).isEqualTo("succeeded");
  }

  private static Object without(String absent, Class<?> main) throws Exception {
    List<URL> jars = new ArrayList<>();
    String[] all = System.getProperty("java.class.path").split(File.pathSeparator);
    for (String entry : all) {
      if (!new File(entry).getName().matches(absent)) {
        jars.add(new File(entry).toURI().toURL());
      }
    }
    assertThat(jars).hasSizeLessThan(all.length);

    try (URLClassLoader loader =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Object application = loader.loadClass(main.getName()).getConstructor().newInstance();
      FutureTask<?> outcome = new FutureTask<>((Callable<?>) application);
      Thread thread = new Thread(outcome);
      thread.setContextClassLoader(loader);
      thread.start();
      return outcome.get();
    }
  }
}
