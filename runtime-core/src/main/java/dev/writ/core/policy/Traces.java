package dev.writ.core.policy;

import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Collects the checks against trust sets that one judgement of one call makes. Not thread-safe. */
public final class Traces {

  /** Of each kind, so that a long list neither fills the journal nor buries the reason. */
  private static final int MOST = 20;

  private static final int LONGEST_VALUE = 200;

  private final Set<TraceValue> trusted = new LinkedHashSet<>();
  private final Set<TraceValue> untrusted = new LinkedHashSet<>();

  void add(
      String argument, JsonValue value, String set, boolean isTrusted, Supplier<String> origin) {
    Set<TraceValue> kind = isTrusted ? trusted : untrusted;
    if (kind.size() < MOST) {
      String text = value.toString();
      String shown =
          text.length() <= LONGEST_VALUE
              ? text
              : text.substring(0, text.offsetByCodePoints(LONGEST_VALUE, -1)) + "…";
      kind.add(new TraceValue(argument, shown, set, isTrusted, origin.get()));
    }
  }

  public List<TraceValue> all() {
    List<TraceValue> all = new ArrayList<>(untrusted);
    all.addAll(trusted);
    return List.copyOf(all);
  }
}
