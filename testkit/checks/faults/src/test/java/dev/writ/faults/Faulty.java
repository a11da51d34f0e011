package dev.writ.faults;

import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;

/** Puts a fault around every call to a store's journal and artifacts. */
interface Faulty {
  Object around(String method, Object[] arguments, Callable<Object> real) throws Exception;

  default Store decorate(Store store) {
    Journal journal = proxy(Journal.class, store.journal());
    ArtifactStore artifacts = proxy(ArtifactStore.class, store.artifacts());
    return new Store() {
      @Override
      public Journal journal() {
        return journal;
      }

      @Override
      public ArtifactStore artifacts() {
        return artifacts;
      }

      @Override
      public boolean isExclusive() {
        return store.isExclusive();
      }

      @Override
      public long generation() {
        return store.generation();
      }

      @Override
      public void close() {
        store.close();
      }
    };
  }

  private <T> T proxy(Class<T> type, T real) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return around(method.getName(), arguments, () -> method.invoke(real, arguments));
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
