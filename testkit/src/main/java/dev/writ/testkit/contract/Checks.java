package dev.writ.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Run;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the contracts share. */
final class Checks {
  private Checks() {}

  static Writ open(Component... components) {
    return Writ.builder().store(Store.inMemory()).register(components).build();
  }

  /** Takes a run as far as it goes, in a runtime of its own. */
  static Run run(RunRequest request, Component... components) {
    try (Writ writ = open(components)) {
      return writ.start(request).await();
    }
  }

  static void assertFails(ErrorCode code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(WritException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  /** The real one, but for its methods of this name, which give this answer. */
  static <T> T replacing(Class<T> type, T real, String name, Supplier<Object> answer) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals(name)
                    ? answer.get()
                    : method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
            }));
  }

  /** Runs a task on several threads that start together, and returns their results in order. */
  static <T> List<T> race(int threads, IntFunction<T> task)
      throws InterruptedException, ExecutionException {
    CyclicBarrier start = new CyclicBarrier(threads);
    List<Callable<T>> racers = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      int racer = i;
      racers.add(
          () -> {
            start.await();
            return task.apply(racer);
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : pool.invokeAll(racers)) {
        results.add(result.get());
      }
      return results;
    } finally {
      pool.shutdownNow();
    }
  }
}
