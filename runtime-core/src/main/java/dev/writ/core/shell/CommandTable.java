package dev.writ.core.shell;

import static java.util.Objects.requireNonNull;

import dev.writ.core.journal.Behaviour;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** A built-in table, such as {@code commands.txt}. Each is read when it is first used. */
final class CommandTable {
  private static final Pattern VERSION = Pattern.compile("(?<=[a-z])[0-9.]++$");
  private static final Map<String, CommandTable> TABLES = new ConcurrentHashMap<>();

  private final Map<String, Program> programs = new HashMap<>();
  private final Map<String, Entry> tools = new HashMap<>();

  static CommandTable of(Behaviour behaviour) {
    return TABLES.computeIfAbsent(behaviour.commandTable(), CommandTable::new);
  }

  private CommandTable(String resource) {
    String text;
    try (InputStream in = requireNonNull(CommandTable.class.getResourceAsStream(resource))) {
      text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<Entry> entries = new ArrayList<>();
    List<String> lines = text.replace("\n  |", "|").lines().toList();
    // From the end, so that a section's entries are complete when its head is reached.
    for (int i = lines.size() - 1; i >= 0; i--) {
      String line = lines.get(i);
      if (line.startsWith("[")) {
        section(line, List.copyOf(entries));
        entries.clear();
      } else if (line.startsWith("tool ")) {
        List<String> words = words(line);
        Entry entry = new Entry(List.of(), false, words.subList(3, words.size()));
        Entry.choices(words.get(1)).forEach(name -> define(tools, name, entry));
      } else if (!line.isBlank() && !line.startsWith("#")) {
        List<String> words = words(line);
        int split = Math.max(words.indexOf("="), words.indexOf("+"));
        List<String> says = words.subList(split + 1, words.size());
        entries.add(0, new Entry(words.subList(0, split), words.contains("+"), says));
      }
    }
  }

  private void section(String head, List<Entry> entries) {
    int end = head.lastIndexOf(']');
    Entry syntax = new Entry(List.of(), false, words(head.substring(end + 1)));
    for (String spellings : words(head.substring(1, end))) {
      List<String> names = Entry.choices(spellings);
      Program program = new Program(names.get(0), syntax, entries);
      names.forEach(name -> define(programs, name, program));
    }
  }

  private static <T> void define(Map<String, T> known, String name, T value) {
    if (known.put(name, value) != null) {
      throw new IllegalStateException("The table defines " + name + " twice.");
    }
  }

  private static List<String> words(String text) {
    return Arrays.stream(text.split(" ", -1)).filter(word -> !word.isEmpty()).toList();
  }

  /** The program that an executable is, whatever its folder, case, version and Windows suffix. */
  Program program(String executable) {
    int start = Math.max(executable.lastIndexOf('/'), executable.lastIndexOf('\\')) + 1;
    String name = executable.substring(start).toLowerCase(Locale.ROOT);
    if (name.endsWith(".exe") || name.endsWith(".cmd") || name.endsWith(".bat")) {
      name = name.substring(0, name.length() - 4);
    }
    Program script = programs.get(Shapes.TEST_SCRIPT);
    if (script != null && start > 0 && Shapes.isTestScript(executable)) {
      // The name must differ from that of the shell's own test, which proves nothing.
      return new Program(name.equals("test") ? "./test" : name, script.syntax(), script.entries());
    }
    Program known = programs.get(name);
    if (known == null) {
      known = programs.get(VERSION.matcher(name).replaceFirst(""));
    }
    return known == null ? new Program(name, new Entry(), List.of()) : known;
  }

  /** What the table says of a tool. One that is no shell may have an entry for each command. */
  Entry tool(String name, Optional<String> command) {
    Entry entry = tools.getOrDefault(name, new Entry());
    return entry.has(Trait.NO_SHELL)
        ? command.map(verb -> tools.get(name + "/" + verb)).orElse(entry)
        : entry;
  }
}
