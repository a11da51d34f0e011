package dev.writ.policy;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.nio.file.Path;

/**
 * What a task is for, what an agent may do for it, and what must be shown before it counts as done.
 * Immutable.
 *
 * <p>Only {@code objective} is required. A contract also binds a compensation, and says nothing
 * about calls to models.
 *
 * <p>A misspelt rule is an error. So is a tag that is not built in, a rule under {@code must}, a
 * rule in a harness's own form such as {@code Bash(git push:*)}, and a rule or a path that was
 * pasted with quotes, a bullet or punctuation around it. Under {@code allowed}, each command of a
 * line and each redirection needs a rule. A call is high-risk if it cannot be read, or has the tag
 * {@code delete}, {@code destructive}, {@code install_local}, {@code publish} or {@code
 * external_side_effect}.
 *
 * <p>An entry of the scope is a path if it has no spaces, starts with {@code ./} or {@code /}, or
 * ends in {@code /**}. It covers what it matches and everything below, in Unicode's normal form C.
 * {@code *} stays within a name, {@code **} is any depth, and {@code *.lock} matches at any depth.
 * A write to a folder that is only partly in scope asks.
 *
 * <p>A requirement is {@code evidence:KIND}, or prose with {@code acceptable_sources}, of which any
 * one meets it. {@code repository} and {@code tag} bind a release. A tool that has a kind as an
 * action tag gives that evidence when it succeeds. A step that a derived run reuses gives none.
 *
 * <ul>
 *   <li>A test run must be in the foreground. One that a {@code cd} or a {@code cwd} takes outside
 *       the workspace is no pass, but a runner's own option for that, such as {@code make -C}, is
 *       not read.
 *   <li>A runner's summary is looked for in {@code stdout}, {@code stderr} and {@code output}.
 *       Skipped tests did not run. Without a summary, the exit code decides.
 *   <li>A pass goes stale when a change ends after the tests began, even a change that failed. A
 *       call to a tool with no tags is a change if the tool writes or is not registered.
 *   <li>A requirement's {@code command} need not be a known one, and a wrapper such as {@code
 *       timeout} may stand before it. An unknown command counts as a change, so if several are
 *       required, classify each as {@code read}.
 * </ul>
 */
@ImplementedByWrit
public interface Contract extends Json.Convertible {
  /**
   * Reads a YAML or JSON file.
   *
   * @throws WritException {@code invalid_policy}, with every problem
   */
  static Contract read(Path file) {
    return Core.get(Core.Manifests.class).readContract(file);
  }

  /** Like {@link #read}, from text. */
  static Contract parse(String text) {
    return Core.get(Core.Manifests.class).parseContract(text);
  }

  /** What the task is to achieve, in its author's words. */
  String objective();

  /** The digest of {@link #toJson}. Layout, comments and the order of keys do not change it. */
  String fingerprint();

  /** The contract as a document in normal form. */
  @Override
  JsonObject toJson();
}
