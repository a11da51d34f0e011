package dev.writ.json;

import static java.util.Objects.requireNonNull;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An object's members as two arrays in the order of the names. Most objects are small and are built
 * a member at a time, which a tree would copy node by node.
 */
final class Members extends AbstractMap<String, JsonValue> {
  private final String[] names;
  private final JsonValue[] values;

  private Members(String[] names, JsonValue[] values) {
    this.names = names;
    this.values = values;
  }

  static Members copyOf(Map<String, ? extends JsonValue> members) {
    String[] names = members.keySet().toArray(new String[0]);
    Arrays.sort(names);
    JsonValue[] values = new JsonValue[names.length];
    for (int i = 0; i < names.length; i++) {
      values[i] = requireNonNull(members.get(names[i]), names[i]);
    }
    return new Members(names, values);
  }

  String name(int index) {
    return names[index];
  }

  JsonValue value(int index) {
    return values[index];
  }

  Members with(String name, JsonValue value) {
    int index = Arrays.binarySearch(names, name);
    if (index < 0) {
      return new Members(insert(names, ~index, name), insert(values, ~index, value));
    }
    JsonValue[] changed = values.clone();
    changed[index] = value;
    return new Members(names, changed);
  }

  /** The name must be a member's. */
  Members without(String name) {
    int index = Arrays.binarySearch(names, name);
    return new Members(delete(names, index), delete(values, index));
  }

  private static <T> T[] insert(T[] items, int index, T item) {
    T[] copy = Arrays.copyOf(items, items.length + 1);
    System.arraycopy(items, index, copy, index + 1, items.length - index);
    copy[index] = item;
    return copy;
  }

  private static <T> T[] delete(T[] items, int index) {
    T[] copy = Arrays.copyOf(items, items.length - 1);
    System.arraycopy(items, index + 1, copy, index, copy.length - index);
    return copy;
  }

  boolean sameAs(Members other) {
    return Arrays.equals(names, other.names) && Arrays.equals(values, other.values);
  }

  @Override
  public int size() {
    return names.length;
  }

  @Override
  public @Nullable JsonValue get(@Nullable Object name) {
    int index = name instanceof String text ? Arrays.binarySearch(names, text) : -1;
    return index < 0 ? null : values[index];
  }

  @Override
  public boolean containsKey(@Nullable Object name) {
    return get(name) != null;
  }

  @Override
  public void forEach(BiConsumer<? super String, ? super JsonValue> action) {
    for (int i = 0; i < names.length; i++) {
      action.accept(names[i], values[i]);
    }
  }

  @Override
  public Set<Map.Entry<String, JsonValue>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public int size() {
        return names.length;
      }

      @Override
      public Iterator<Map.Entry<String, JsonValue>> iterator() {
        return new Iterator<>() {
          private int next;

          @Override
          public boolean hasNext() {
            return next < names.length;
          }

          @Override
          public Map.Entry<String, JsonValue> next() {
            if (!hasNext()) {
              throw new NoSuchElementException();
            }
            return Map.entry(names[next], values[next++]);
          }
        };
      }
    };
  }
}
