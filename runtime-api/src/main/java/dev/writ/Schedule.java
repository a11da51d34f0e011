package dev.writ;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonObject;
import dev.writ.model.Agent;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Starts one run for each time that a cron expression names, however many nodes share the store.
 * Give it to {@link Writ.Builder#schedule}. Immutable: each setting returns a copy.
 *
 * <p>Each run's context has the schedule's name as {@code schedule}, and its due time as {@code
 * due}, such as {@code 2030-01-01T02:30:00+01:00}.
 *
 * <p>Its starter is {@code schedule:NAME}. During a rolling deploy the old and the new nodes each
 * follow their own expression, and a time that both name runs once. A clock that goes back repeats
 * no time.
 */
public final class Schedule {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}");
  private static final DateTimeFormatter TIME_IN_ID =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final int MAX_CATCH_UP = 1000;

  private final String name;
  private final String cron;
  private final ZoneId zone;
  private final Flow flow;
  private final Settings settings;

  /** What happens to a time that is due while the schedule's previous run is unfinished. */
  public static final class Overlap {
    /** The time gets no run. */
    public static final Overlap SKIP = new Overlap("skip");

    /** The time waits for that run, and counts as {@linkplain Schedule#catchUp(int) missed}. */
    public static final Overlap WAIT = new Overlap("wait");

    /** Its run starts all the same. */
    public static final Overlap ALLOW = new Overlap("allow");

    private final String name;

    private Overlap(String name) {
      this.name = name;
    }

    @Override
    public String toString() {
      return name;
    }
  }

  /** A copy is changed only before a schedule takes it. */
  private static final class Settings {
    Tenant tenant = Tenant.DEFAULT;
    JsonObject inputs = JsonObject.EMPTY;
    JsonObject context = JsonObject.EMPTY;
    BiFunction<RunRequest, ZonedDateTime, RunRequest> eachTime = (request, due) -> request;
    Overlap overlap = Overlap.SKIP;
    int catchUp = 1;
  }

  private Schedule(String name, String cron, ZoneId zone, Flow flow, Settings settings) {
    this.name = name;
    this.cron = requireNonNull(cron, "cron");
    this.zone = zone;
    this.flow = requireNonNull(flow, "flow");
    this.settings = settings;
  }

  private Schedule with(Consumer<Settings> change) {
    Settings copy = new Settings();
    copy.tenant = settings.tenant;
    copy.inputs = settings.inputs;
    copy.context = settings.context;
    copy.eachTime = settings.eachTime;
    copy.overlap = settings.overlap;
    copy.catchUp = settings.catchUp;
    change.accept(copy);
    return new Schedule(name, cron, zone, flow, copy);
  }

  /**
   * A schedule of the default tenant. It skips a time while its previous run is unfinished, and
   * catches up on the latest time that it missed.
   *
   * <p>An expression has the fields minute, hour, day of the month, month and day of the week, and
   * may have the second before them.
   *
   * <ul>
   *   <li>A field is a list of values and ranges, which may have steps. A step begins again with
   *       its field, so {@code 0-59/45} is due at minutes 0 and 45.
   *   <li>Names may be in any case. Sunday is 0 or 7, and {@code ?} in a field for days means any.
   *   <li>The day of the month may be {@code L}, {@code L-1} to {@code L-27} or {@code LW}, which count from its
   *       last day, and the day of the week may be like {@code MON#1} or {@code FRIL}.
   *   <li>The nicknames are {@code @hourly}, {@code @daily}, {@code @midnight}, {@code @weekly},
   *       {@code @monthly}, {@code @yearly} and {@code @annually}.
   *   <li>These are refused: a day of the month together with a day of the week, a numbered day of
   *       the week beside {@code ?}, a step in the days of the week, a range from Sunday to Sunday
   *       other than {@code 0-7}, a range that runs backwards, a year, {@code 15W}, {@code
   *       @reboot}, and a day that never comes.
   * </ul>
   *
   * @param name identifies it within its tenant, across deploys
   * @param cron five fields as in Unix, six as in Spring, or a nickname such as {@code @daily}. It
   *     is checked when the runtime is built.
   * @param zone such as {@code Europe/Berlin} or {@code UTC}
   * @throws WritException {@code invalid_use} for a bad name or zone
   */
  public static Schedule of(String name, String cron, String zone, Flow flow) {
    if (!NAME.matcher(name).matches()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A schedule's name has 1 to 64 ASCII letters, digits and _ - ., and starts with a letter or digit. Found '%s'."
              .formatted(name));
    }
    try {
      return new Schedule(name, cron, ZoneId.of(zone), flow, new Settings());
    } catch (DateTimeException e) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Schedule %s has the unknown time zone '%s'. Name a region, such as Europe/Berlin, or UTC."
              .formatted(name, zone),
          e);
    }
  }

  /** The same for an agent alone. The prompt is the input {@code prompt}. */
  public static Schedule of(String name, String cron, String zone, Agent agent, Object prompt) {
    return of(name, cron, zone, agent.flow().build()).inputs(Map.of("prompt", prompt));
  }

  /** The name. */
  public String name() {
    return name;
  }

  /** The expression, as it was given. */
  public String cron() {
    return cron;
  }

  /** The zone whose clocks the expression is about. */
  public ZoneId zone() {
    return zone;
  }

  /** The flow that it starts. */
  public Flow flow() {
    return flow;
  }

  /** Sets whose runs it starts. */
  public Schedule tenant(Tenant owner) {
    return with(next -> next.tenant = requireNonNull(owner, "tenant"));
  }

  /** Whose runs it starts. */
  public Tenant tenant() {
    return settings.tenant;
  }

  /** Sets each run's inputs from a map, a record or a JSON object. */
  public Schedule inputs(Object named) {
    return with(next -> next.inputs = RunRequest.named("inputs", named));
  }

  /** Sets each run's {@linkplain RunRequest#context(Object) context}. */
  public Schedule context(Object named) {
    return with(next -> next.context = RunRequest.named("context values", named));
  }

  /**
   * Sets code that changes the request for each due time, as to put that time into a prompt or to
   * give a workspace. It must keep the id, and have no effects: any node may call it, more than
   * once, and it is tried out when the runtime is built.
   */
  public Schedule eachTime(BiFunction<RunRequest, ZonedDateTime, RunRequest> change) {
    return with(next -> next.eachTime = requireNonNull(change, "change"));
  }

  /** Sets what happens while the previous run is running, waiting or blocked. */
  public Schedule overlap(Overlap choice) {
    return with(next -> next.overlap = requireNonNull(choice, "overlap"));
  }

  /** What happens while the previous run is unfinished. The default is {@link Overlap#SKIP}. */
  public Overlap overlap() {
    return settings.overlap;
  }

  /**
   * Sets how many of the latest missed times still get their runs, from 0 to 1,000. They start
   * oldest first. With 0, a time that is more than a minute past gets none. More than 1 needs
   * another overlap than {@link Overlap#SKIP}, and {@link Overlap#WAIT} needs at least 1.
   */
  public Schedule catchUp(int times) {
    if (times < 0 || times > MAX_CATCH_UP) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Schedule %s can catch up on 0 to %s times, not %s."
              .formatted(name, MAX_CATCH_UP, times));
    }
    return with(next -> next.catchUp = times);
  }

  /** How many missed times still get their runs. The default is 1. */
  public int catchUp() {
    return settings.catchUp;
  }

  /** The id of the run for a due time, such as {@code report@20300101T013000Z}. It is in UTC. */
  public RunId runId(Instant due) {
    return RunId.of(name + "@" + TIME_IN_ID.format(due));
  }

  /** The request for a due time. Start it yourself to run a time that was skipped or missed. */
  public RunRequest request(Instant due) {
    ZonedDateTime local = due.atZone(zone);
    RunRequest plain =
        RunRequest.of(flow, runId(due)).inputs(settings.inputs).context(settings.context);
    RunRequest request = settings.eachTime.apply(plain, local);
    JsonObject context = request.context();
    if (!request.id().equals(plain.id())) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "The code given to eachTime changed the run's id, which is what keeps a time from running twice. Keep the id of the request that it gets.");
    } else if (context.find("schedule").or(() -> context.find("due")).isPresent()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A schedule sets the context values 'schedule' and 'due' itself. Give yours other names.");
    }
    return request.context(
        context
            .with("schedule", name)
            .with("due", DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(local)));
  }

  @Override
  public String toString() {
    return tenant().equals(Tenant.DEFAULT) ? name : name + " of tenant " + tenant();
  }
}
