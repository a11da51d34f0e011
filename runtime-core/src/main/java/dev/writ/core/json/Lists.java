package dev.writ.core.json;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/**
 * For the code that every call passes, where setting up a stream costs more than its few items do.
 */
public final class Lists {
  private Lists() {}

  public static <A, B> List<B> map(Collection<A> items, Function<? super A, ? extends B> function) {
    List<B> mapped = new ArrayList<>(items.size());
    for (A item : items) {
      mapped.add(function.apply(item));
    }
    return Collections.unmodifiableList(mapped);
  }
}
