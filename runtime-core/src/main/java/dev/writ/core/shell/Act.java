package dev.writ.core.shell;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a call does: a simple command, a redirection, or the work of the tool itself. It
 * does not change once it has left this package.
 */
public final class Act {
  final @Nullable Command command;
  final Set<String> tags = new TreeSet<>();
  final Set<String> possible = new HashSet<>();
  final Set<String> proves = new HashSet<>();
  final List<Target> targets = new ArrayList<>();
  final Map<String, String> details = new HashMap<>();
  @Nullable String unclear;
  @Nullable String folder;
  boolean decisive;

  boolean idle;
  boolean ofTool;
  boolean diverts;

  Act(@Nullable Command command) {
    this.command = command;
  }

  static Act unclear(String why) {
    Act act = new Act(null);
    act.doubt(why);
    return act;
  }

  /** Notes that it may be any command at all. */
  void doubt(String why) {
    tags.add(Tags.UNKNOWN);
    unclear = why;
  }

  /** What it does. A wrapper, or a command that only changes the shell's state, has none. */
  public Set<String> tags() {
    return Collections.unmodifiableSet(tags);
  }

  /** The tags that it may have besides, depending on words that are computed. */
  public Set<String> possible() {
    return Collections.unmodifiableSet(possible);
  }

  /** The kinds of evidence that its success gives. */
  public Set<String> proves() {
    return idle ? Set.of() : Collections.unmodifiableSet(proves);
  }

  /** The places that it is known to write or delete. It may change others. */
  public List<Target> targets() {
    boolean writes = tags.contains(Tags.WRITE_WORKSPACE) || tags.contains(Tags.DELETE);
    return writes ? Collections.unmodifiableList(targets) : List.of();
  }

  /** The {@code repository} and {@code tag} of a release, as far as they are named. */
  public Map<String, String> details() {
    return Collections.unmodifiableMap(details);
  }

  /** Where its command runs, from where the call starts, if that is known. */
  public Optional<String> folder() {
    return Optional.ofNullable(folder);
  }

  /** Why this may be any command at all. */
  public Optional<String> unclear() {
    return Optional.ofNullable(unclear);
  }

  /** Whether the call can succeed only if this ran in the foreground and succeeded. */
  public boolean isDecisive() {
    return decisive;
  }

  /** Whether this is the tool's own work, and no part of a command line. */
  public boolean isOfTool() {
    return ofTool;
  }

  /** Whether the other act is a wrapper around this one, as {@code uv run} is. */
  public boolean isRunBy(Act other) {
    return command != null
        && Stream.iterate(command.wrapper(), Objects::nonNull, Command::wrapper)
            .anyMatch(wrapper -> wrapper.equals(other.command));
  }

  /** A copy with a host's tags, which take the place of {@code unknown} if they are trusted to. */
  Act with(Collection<String> more, Collection<String> maybe, boolean explains) {
    Act copy = new Act(command);
    copy.tags.addAll(tags);
    copy.possible.addAll(possible);
    copy.proves.addAll(proves);
    copy.targets.addAll(targets);
    copy.details.putAll(details);
    copy.unclear = unclear;
    copy.folder = folder;
    copy.decisive = decisive;
    copy.idle = idle;
    copy.ofTool = ofTool;
    if (explains && !more.isEmpty() && unclear == null && explainable()) {
      copy.tags.remove(Tags.UNKNOWN);
    }
    copy.declare(more);
    copy.possible.addAll(maybe);
    return copy;
  }

  /** Naming one goal of a build says nothing of the others. */
  private boolean explainable() {
    return command == null
        || !command.program().has(Trait.GOALS)
        || command.arguments().operands.size() <= 1;
  }

  void declare(Collection<String> more) {
    tags.addAll(more);
    more.stream().filter(Tags.EVIDENCE::contains).forEach(proves::add);
  }
}
