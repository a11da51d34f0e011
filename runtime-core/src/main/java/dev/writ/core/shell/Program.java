package dev.writ.core.shell;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What the table knows of one program. Immutable.
 *
 * @param name the one that all of its spellings share
 * @param valued the options that take a value
 * @param wrappers those of its entries that run another command
 */
record Program(
    String name, Entry syntax, Set<String> valued, List<Entry> entries, List<Entry> wrappers) {
  /**
   * What the entries say of one command.
   *
   * @param possible the tags that it may have besides, depending on its expansions
   * @param recognised whether an entry names its subcommand
   */
  record Description(Entry entry, Set<String> possible, boolean recognised) {}

  Program(String name, Entry syntax, List<Entry> entries) {
    this(
        name,
        syntax,
        Set.copyOf(syntax.values(Trait.VALUED)),
        entries,
        entries.stream().filter(Entry::wraps).toList());
  }

  boolean isListed() {
    return !entries.isEmpty();
  }

  boolean has(Trait trait) {
    return syntax.has(trait);
  }

  boolean isOption(String word) {
    return word.startsWith("-") || (word.startsWith("+") && has(Trait.PLUS_OPTIONS));
  }

  boolean takesValue(String option) {
    return valued.contains(option);
  }

  boolean takesAttachedValue(String option) {
    return syntax.values(Trait.ATTACHED).contains(option);
  }

  /** Whether the next operand begins a command of its own. */
  boolean wraps(Arguments soFar) {
    for (Entry entry : wrappers) {
      if (entry.length() == soFar.operands.size() && entry.match(soFar) == Match.YES) {
        return true;
      }
    }
    return false;
  }

  Description read(Arguments arguments) {
    if (!has(Trait.GOALS) || arguments.operands.isEmpty()) {
      return readOne(arguments);
    }
    Entry all = new Entry();
    Set<String> possible = new HashSet<>();
    for (Word goal : arguments.operands) {
      Description one = readOne(arguments.withOperands(List.of(goal)));
      all.merge(one.entry());
      possible.addAll(one.possible());
    }
    return new Description(all, possible, true);
  }

  private Description readOne(Arguments arguments) {
    Entry all = new Entry();
    Entry chosen = null;
    Set<String> possible = new HashSet<>();
    boolean subcommands = false;
    for (Entry entry : entries) {
      Match match = entry.match(arguments);
      subcommands |= entry.length() > 0 && !entry.wraps();
      if (match == Match.MAYBE) {
        possible.addAll(entry.tags);
        if (entry.has(Trait.UNCLEAR) && entry.length() > 0) {
          all.traits.put(Trait.UNCLEAR, List.of());
        }
      } else if (match == Match.YES && entry.adds) {
        all.merge(entry);
      } else if (match == Match.YES) {
        chosen = entry;
      }
    }
    if (chosen == null) {
      all.tags.add(Tags.UNKNOWN);
    } else {
      all.merge(chosen);
    }
    boolean recognised = chosen != null && (!subcommands || chosen.length() > 0);
    if (!recognised && arguments.doubtfulStart) {
      // The true subcommand may be the next operand.
      List<Word> rest = arguments.operands.subList(1, arguments.operands.size());
      possible.addAll(readOne(arguments.withOperands(rest)).entry().tags);
    }
    return new Description(all, possible, recognised);
  }
}
