package dev.writ.core.store;

import dev.writ.core.state.History;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A list that Writ keeps as runs of its own, and so in any store and through copies.
 *
 * <p>Each change is a run, numbered from 1, whose inputs hold the list that it leaves. An id can be
 * started only once, so changes have one order across nodes, and finding that there is no newer one
 * takes one read of an id that does not exist.
 *
 * @param flow the name of those runs' flow, with which their ids begin
 * @param input the input that holds the list
 */
public record NumberedRuns(Tenant tenant, String flow, String input) {
  /** The list after that many changes. */
  public record Version(long number, List<JsonValue> items) {}

  public RunId id(long number) {
    return RunId.of(flow + "-" + number);
  }

  /**
   * The versions that follow that one, each read when the stream gets to it.
   *
   * @param reader gives a run's history, which is empty if there is no such run
   */
  public Stream<Version> after(long number, Function<RunId, History> reader) {
    return Stream.iterate(
            read(number + 1, reader),
            Optional::isPresent,
            last -> read(last.orElseThrow().number() + 1, reader))
        .map(Optional::orElseThrow);
  }

  private Optional<Version> read(long number, Function<RunId, History> reader) {
    return Optional.of(reader.apply(id(number)))
        .filter(history -> !history.links().isEmpty())
        .map(history -> new Version(number, history.state().setup().given().get(input).asList()));
  }
}
