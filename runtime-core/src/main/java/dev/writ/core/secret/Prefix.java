package dev.writ.core.secret;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The first bytes of one or more forms. Prefixes are the states of an Aho-Corasick automaton, which
 * looks for all forms at once and reads each byte once. Nothing changes after {@link #rootOf}.
 */
final class Prefix {
  private final byte last;
  private final int length;
  private @Nullable Prefix firstChild;
  private @Nullable Prefix sibling;

  /** The longest shorter prefix that this one ends with. The root has itself. */
  private Prefix fallback = this;

  /**
   * The first fallback that may go on with a byte which this one cannot. Trying a decoding and not
   * taking it would otherwise walk all the fallbacks of a value that repeats itself.
   */
  private Prefix retry = this;

  private int matched;

  /** The {@code longer} prefixes that end with this one have the numbers that follow its own. */
  private int number;

  private int longer;

  /** The root's children by their byte, since most bytes of most text are looked up there. */
  private final @Nullable Prefix[] table;

  private static final @Nullable Prefix[] NO_TABLE = new Prefix[0];

  private Prefix(byte last, int length) {
    this.last = last;
    this.length = length;
    this.table = length == 0 ? new Prefix[256] : NO_TABLE;
  }

  /** The empty prefix of these forms, in UTF-8. */
  static Prefix rootOf(Stream<String> forms) {
    Prefix root = new Prefix((byte) 0, 0);
    forms.forEach(form -> root.add(form.getBytes(StandardCharsets.UTF_8)));
    List<Prefix> shortestFirst = new ArrayList<>(List.of(root));
    for (int i = 0; i < shortestFirst.size(); i++) {
      Prefix parent = shortestFirst.get(i);
      for (Prefix child = parent.firstChild; child != null; child = child.sibling) {
        child.fallback = parent.length == 0 ? root : parent.fallback.after(child.last);
        child.matched = Math.max(child.matched, child.fallback.matched);
        child.retry = child.hasChildrenOf(child.fallback) ? child.fallback.retry : child.fallback;
        shortestFirst.add(child);
      }
    }
    number(shortestFirst);
    return root;
  }

  private static void number(List<Prefix> shortestFirst) {
    int[] counts = new int[shortestFirst.size()];
    for (int i = counts.length - 1; i > 0; i--) {
      Prefix prefix = shortestFirst.get(i);
      counts[i] = prefix.longer + 1;
      prefix.fallback.longer += counts[i];
    }
    // Each prefix is counted again as it gives out the numbers that follow its own.
    shortestFirst.forEach(prefix -> prefix.longer = 0);
    for (int i = 1; i < counts.length; i++) {
      Prefix prefix = shortestFirst.get(i);
      prefix.number = prefix.fallback.number + prefix.fallback.longer + 1;
      prefix.fallback.longer += counts[i];
    }
  }

  private boolean hasChildrenOf(Prefix other) {
    Prefix child = other.firstChild;
    while (child != null && child(child.last) != null) {
      child = child.sibling;
    }
    return child == null;
  }

  private void add(byte[] form) {
    Prefix prefix = this;
    for (byte next : form) {
      Prefix child = prefix.child(next);
      if (child == null) {
        child = new Prefix(next, prefix.length + 1);
        child.sibling = prefix.firstChild;
        prefix.firstChild = child;
        if (prefix.length == 0) {
          table[next & 0xFF] = child;
        }
      }
      prefix = child;
    }
    prefix.matched = form.length;
  }

  private @Nullable Prefix child(byte next) {
    if (length == 0) {
      return table[next & 0xFF];
    }
    Prefix child = firstChild;
    while (child != null && child.last != next) {
      child = child.sibling;
    }
    return child;
  }

  /** The longest prefix that the text ends with once this byte follows. */
  Prefix after(byte next) {
    for (Prefix prefix = this; ; prefix = prefix.retry) {
      Prefix child = prefix.child(next);
      if (child != null) {
        return child;
      } else if (prefix.length == 0) {
        return prefix;
      }
    }
  }

  boolean endsWith(Prefix other) {
    return number >= other.number && number <= other.number + other.longer;
  }

  int length() {
    return length;
  }

  /** The length of the longest whole form that this prefix ends with, or zero. */
  int matched() {
    return matched;
  }
}
