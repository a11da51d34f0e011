package dev.writ.spring;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.SessionTurn;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.event.TransactionalEventListenerFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds inside Spring's transactions, whether or not the store can share them. */
@Tag("interop")
abstract class TransactionContract {
  static final Flow FLOW =
      Flow.builder("paying").step("a", "pay", step -> step.with("ada")).build();
  static final Agent ECHO =
      Agent.named("echo")
          .model(ScriptedModel.of("main", request -> Message.assistant("Noted.", List.of())));

  @RegisterExtension final Postgres postgres = new Postgres();
  final List<String> paid = new CopyOnWriteArrayList<>();
  final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
  Writ writ;
  DataSource source;
  PlatformTransactionManager manager;

  record BeforeCommit(Runnable work) {}

  record AfterCommit(Runnable work) {}

  static class Listeners {
    @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
    void before(BeforeCommit event) {
      event.work().run();
    }

    @TransactionalEventListener
    void after(AfterCommit event) {
      event.work().run();
    }
  }

  /** The value of {@code writ.store}. */
  abstract String store();

  abstract DataSource dataSource();

  @BeforeEach
  void startApplication() {
    source = dataSource();
    manager = new DataSourceTransactionManager(source);
    TestPropertyValues.of("writ.store=" + store()).applyTo(context);
    context.registerBean(DataSource.class, () -> source);
    context.registerBean(Tool.class, () -> Tool.once("pay", String.class, to -> paid.add(to)));
    context.registerBean(Agent.class, () -> ECHO);
    context.register(
        Listeners.class, TransactionalEventListenerFactory.class, WritAutoConfiguration.class);
    context.refresh();
    writ = context.getBean(Writ.class);
  }

  @AfterEach
  void stopApplication() {
    context.close();
  }

  void inTransaction(Consumer<TransactionStatus> work) {
    with(Propagation.REQUIRED, work);
  }

  void with(Propagation propagation, Consumer<TransactionStatus> work) {
    TransactionTemplate template = new TransactionTemplate(manager);
    template.setPropagationBehavior(propagation.value());
    template.executeWithoutResult(work);
  }

  Run start(String id) {
    return writ.start(FLOW, RunId.of(id), Map.of());
  }

  void assertRan(String... ids) {
    Stream.of(ids).forEach(id -> assertThatRun(writ.run(RunId.of(id)).await()).succeeded());
  }

  void assertAbsent(String... ids) {
    Stream.of(ids).forEach(id -> assertFails(ErrorCode.NOT_FOUND, () -> writ.run(RunId.of(id))));
  }

  static void assertFails(ErrorCode code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(WritException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  static void afterCommit(Runnable work) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            work.run();
          }
        });
  }

  @Test
  void a_start_waits_for_the_commit_and_cannot_be_awaited_before_it() {
    inTransaction(
        status -> {
          assertFails(ErrorCode.INVALID_USE, start("r1")::await);
          assertAbsent("r1");
        });

    assertRan("r1");
    assertThat(paid).hasSize(1);
  }

  @Test
  void a_transaction_that_an_inner_method_has_doomed_starts_nothing() {
    assertThatThrownBy(
            () ->
                inTransaction(
                    outer -> {
                      start("before");
                      inTransaction(TransactionStatus::setRollbackOnly);
                      start("after");
                    }))
        .isInstanceOf(UnexpectedRollbackException.class);

    assertAbsent("before", "after");
    assertThat(paid).isEmpty();
  }

  @Test
  void a_new_or_a_suspended_transaction_does_not_share_the_fate_of_the_outer_one() {
    inTransaction(
        outer -> {
          start("outer");
          with(Propagation.REQUIRES_NEW, inner -> start("inner"));
          with(Propagation.NOT_SUPPORTED, none -> assertThatRun(start("none").await()).succeeded());
          assertRan("inner");
          outer.setRollbackOnly();
        });

    assertAbsent("outer");
    assertThat(paid).hasSize(2);
  }

  @Test
  void a_savepoint_that_rolls_back_drops_only_the_messages_since() {
    Session chat = writ.session(ECHO, RunId.of("chat"));
    Consumer<String> undone =
        id ->
            with(
                Propagation.NESTED,
                nested -> {
                  with(Propagation.NESTED, released -> chat.send(id, "Undone."));
                  nested.setRollbackOnly();
                });

    inTransaction(
        outer -> {
          undone.accept("x");
          chat.send("m1", "One.");
          undone.accept("m2");
          with(Propagation.NESTED, nested -> chat.send("m2", "Two."));
          undone.accept("y");
        });

    assertThat(chat.await().turns())
        .map(SessionTurn::message)
        .map(message -> message.asText())
        .containsExactly("One.", "Two.");
  }

  @Test
  void a_read_only_transaction_makes_its_request_after_the_commit() {
    TransactionTemplate reading = new TransactionTemplate(manager);
    reading.setReadOnly(true);

    reading.executeWithoutResult(status -> start("kept"));
    reading.executeWithoutResult(
        status -> {
          start("dropped");
          status.setRollbackOnly();
        });

    assertRan("kept");
    assertAbsent("dropped");
  }

  @Test
  void a_listener_before_the_commit_is_inside_and_one_after_it_is_outside() {
    List<Run> awaited = new CopyOnWriteArrayList<>();
    inTransaction(
        status -> {
          context.publishEvent(new AfterCommit(() -> awaited.add(start("after").await())));
          context.publishEvent(
              new AfterCommit(() -> awaited.add(writ.run(RunId.of("before")).await())));
          context.publishEvent(
              new BeforeCommit(() -> assertFails(ErrorCode.INVALID_USE, start("before")::await)));
        });

    assertThat(awaited).hasSize(2).allSatisfy(run -> assertThatRun(run).succeeded());
  }

  @Test
  void a_request_from_an_after_commit_callback_is_not_lost() {
    inTransaction(status -> afterCommit(() -> start("only")));
    inTransaction(
        status -> {
          afterCommit(() -> start("second"));
          start("first");
        });

    assertRan("only", "first", "second");
  }
}
