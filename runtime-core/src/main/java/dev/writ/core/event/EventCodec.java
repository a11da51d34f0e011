package dev.writ.core.event;

import static java.util.Objects.requireNonNull;

import dev.writ.core.journal.Draft;
import dev.writ.core.journal.EventValue;
import dev.writ.core.plan.PlanValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The stored form of every event. The names here are a format: stores, envelopes and SQL views hold
 * them, so none may change. No class outside this package reads or writes an event's data.
 */
public final class EventCodec {
  private static final String STARTED = "run.started";

  /** One type of stored event. A record that is stored under several has a test for each. */
  record Form<E>(
      String type,
      Class<E> shape,
      Predicate<E> applies,
      BiConsumer<E, DataWriter> writer,
      Function<DataReader, E> reader) {
    boolean write(JournalEvent event, DataWriter out) {
      E typed = shape.cast(event);
      boolean fits = applies.test(typed);
      if (fits) {
        writer.accept(typed, out);
      }
      return fits;
    }
  }

  private static final List<Form<? extends JournalEvent>> FORMS =
      Stream.of(RunForms.ALL, StepForms.ALL, CallForms.ALL, AuthorityForms.ALL, MailForms.ALL)
          .flatMap(List::stream)
          .toList();
  private static final Map<String, Form<? extends JournalEvent>> BY_TYPE =
      FORMS.stream().collect(Collectors.toUnmodifiableMap(Form::type, form -> form));
  private static final Map<Class<?>, List<Form<? extends JournalEvent>>> BY_SHAPE =
      FORMS.stream().collect(Collectors.groupingBy(Form::shape));

  private EventCodec() {}

  /** The stored name of every type of event. */
  public static List<String> types() {
    return Stream.concat(Stream.of(STARTED), FORMS.stream().map(Form::type)).toList();
  }

  public static Draft encode(JournalEvent event) {
    DataWriter out = new DataWriter();
    if (event instanceof RunEvent.Started started) {
      return new Draft(STARTED, "", SetupCodec.write(started).toJson());
    }
    String step = "";
    if (event instanceof CallEvent about) {
      step = about.id().step();
      out.put("effect", about.id().key());
    } else if (event instanceof StepEvent about) {
      step = about.step();
      StepForms.write(about.notes(), out);
    }
    for (Form<?> form : requireNonNull(BY_SHAPE.get(event.getClass()))) {
      if (form.write(event, out)) {
        return new Draft(form.type(), step, out.toJson());
      }
    }
    throw new WritException(ErrorCode.INTERNAL, "An event has no stored form: " + event.getClass());
  }

  /**
   * The event that was stored so.
   *
   * @param plans restores the plan in a run's first event
   */
  public static JournalEvent decode(EventValue stored, Function<JsonObject, PlanValue> plans) {
    DataReader in = new DataReader(stored.draft().step(), stored.data());
    if (stored.type().equals(STARTED)) {
      return SetupCodec.read(stored.tenant(), stored.run(), in, plans);
    }
    Form<? extends JournalEvent> form = BY_TYPE.get(stored.type());
    if (form == null) {
      throw tooNew("an event of type " + stored.type());
    }
    return form.reader().apply(in);
  }

  public static RunEvent.Redeployed redeployed(RunEvent.Started admitted) {
    return new RunEvent.Redeployed(SetupCodec.write(admitted).toJson());
  }

  /** What a run of this session is to go on with. */
  public static RunSetup setupOf(
      RunEvent.Redeployed event, RunSetup run, Function<JsonObject, PlanValue> plans) {
    return SetupCodec.read(run.tenant(), run.id(), new DataReader("", event.setup()), plans)
        .setup();
  }

  static WritException tooNew(String what) {
    return new WritException(
        ErrorCode.STORE_TOO_NEW,
        "The run has " + what + ", which a later version of Writ wrote. Upgrade Writ.");
  }

  static <E> Form<E> form(
      String type,
      Class<E> shape,
      BiConsumer<E, DataWriter> writer,
      Function<DataReader, E> reader) {
    return new Form<>(type, shape, event -> true, writer, reader);
  }
}
