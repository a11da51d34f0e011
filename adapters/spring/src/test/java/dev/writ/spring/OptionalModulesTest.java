package dev.writ.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.run.RunId;
import dev.writ.tool.Tool;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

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
        context.register(WritAutoConfiguration.class);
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

  @ParameterizedTest
  @ValueSource(strings = {"spring-(jdbc|orm)-.*", "spring-(jdbc|orm|tx)-.*"})
  void the_starter_works_without_these_jars(String absent) throws Exception {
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
      Object application =
          loader.loadClass(Application.class.getName()).getConstructor().newInstance();
      FutureTask<?> outcome = new FutureTask<>((Callable<?>) application);
      Thread thread = new Thread(outcome);
      thread.setContextClassLoader(loader);
      thread.start();

      assertThat(outcome.get()).isEqualTo("succeeded");
    }
  }
}
