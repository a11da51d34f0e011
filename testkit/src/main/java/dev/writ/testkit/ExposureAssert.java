package dev.writ.testkit;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Exposure;
import dev.writ.spi.TextFile;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.assertj.core.api.AbstractAssert;

/**
 * Assertions on an exposure. A failure shows the writes at fault, and says what to do. A tool or a
 * counter that the report does not have is a failure too, so that a misspelt name never passes.
 */
public final class ExposureAssert extends AbstractAssert<ExposureAssert, Exposure> {
  private static final int MAX_FILE_BYTES = 1 << 24;

  ExposureAssert(Exposure exposure) {
    super(exposure, ExposureAssert.class);
  }

  /** Something stands before each write that outside text can get to. */
  public ExposureAssert hasNoOpenWrite() {
    return all(
        actual.writes(),
        write -> !write.isOpen(),
        "no write to be open",
        "Trace its risky arguments to a trust set, or put a rule or a limit before it.");
  }

  /**
   * Wherever the tool is called, a value of this argument that is not in the set is asked about or
   * denied.
   *
   * @param argument as the report names it, such as {@code input.to}
   */
  public ExposureAssert traces(String tool, String argument, String set) {
    return all(
        writesOf(tool),
        write -> write.traced().getOrDefault(argument, List.of()).contains(set),
        "%s of %s to be traced to '%s'".formatted(argument, tool, set),
        "Mark it with @Trusted(\"%2$s\"), or ask or deny whenever not trusted(%1$s, '%2$s')."
            .formatted(argument, set));
  }

  /** Wherever the tool is called, this very guard stands before it. A stronger one does not do. */
  public ExposureAssert hasGuard(String tool, Exposure.Guard guard) {
    return all(
        writesOf(tool),
        write -> write.guards().contains(guard),
        "a %s to stand before every call to %s".formatted(guard, tool),
        "Add one that covers every call to the flow's policy or the host's ceiling.");
  }

  /** With nobody asked, one run can spend no more than this. An unknown amount fails. */
  public ExposureAssert spendsUnaskedAtMost(String counter, Number most) {
    Exposure.Bound bound = actual.unasked().get(counter);
    if (bound == null) {
      throw failure(
          "%nExpected the counter %s, but the flow spends only %s.",
          counter, actual.unasked().keySet());
    }
    BigDecimal allowed = new BigDecimal(most.toString());
    if (bound.amount().filter(amount -> amount.compareTo(allowed) <= 0).isEmpty()) {
      throw failure(
          "%nExpected one run to spend at most %s of %s with nobody asked, but the most is %s.%nGive the flow a budget for %2$s, or always ask before the calls that spend it.",
          most, counter, bound);
    }
    return this;
  }

  /**
   * The file has the report's text, whatever its line ends. The file is never written: a failure
   * shows the text to put there.
   */
  public ExposureAssert isAsIn(Path file) {
    String text =
        Files.exists(file) ? TextFile.read(file, MAX_FILE_BYTES, ErrorCode.INVALID_INPUT) : "";
    List<String> expected = entries(text);
    List<String> found = entries(actual.toString());
    if (!found.equals(expected)) {
      throw failure(
          "%nExpected the exposure to be as in %s.%s%s%nIf that is meant, put this in the file:%n%s",
          file,
          only("Only in the file: ", expected, found),
          only("Only in the flow: ", found, expected),
          actual);
    }
    return this;
  }

  /** An entry is a line with the indented lines below it. */
  private static List<String> entries(String report) {
    String text = report.strip().lines().collect(Collectors.joining("\n"));
    return text.isEmpty() ? List.of() : List.of(text.split("\n(?! )", -1));
  }

  private static String only(String label, List<String> these, List<String> others) {
    return Texts.lines(these.stream().filter(one -> !others.contains(one)).map(one -> label + one));
  }

  private List<Exposure.Write> writesOf(String tool) {
    List<Exposure.Write> writes =
        actual.writes().stream().filter(write -> write.tool().equals(tool)).toList();
    if (writes.isEmpty()) {
      throw failure(
          "%nExpected a write by %s, but the flow writes only with %s.",
          tool, actual.writes().stream().map(Exposure.Write::tool).distinct().sorted().toList());
    }
    return writes;
  }

  private ExposureAssert all(
      List<Exposure.Write> writes,
      Predicate<Exposure.Write> holds,
      String expectation,
      String advice) {
    String faults = Texts.lines(writes.stream().filter(holds.negate()).map(Object::toString));
    if (!faults.isEmpty()) {
      throw failure("%nExpected %s, but found:%s%n%s", expectation, faults, advice);
    }
    return this;
  }
}
