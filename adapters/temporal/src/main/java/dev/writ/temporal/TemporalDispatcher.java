package dev.writ.temporal;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.temporal.internal.RunWorkflow;
import dev.writ.temporal.internal.TurnLoop;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolConfig;
import io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.grpc.netty.shaded.io.netty.handler.ssl.ClientAuth;
import io.grpc.netty.shaded.io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.grpc.netty.shaded.io.netty.handler.ssl.JdkSslContext;
import io.temporal.activity.ActivityOptions;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.WorkflowOptions;
import io.temporal.common.RetryOptions;
import io.temporal.serviceclient.RpcRetryOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import io.temporal.worker.WorkflowImplementationOptions;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Shares runs out among nodes through a Temporal service. Each run has one workflow, which carries
 * only its tenant and id, and each turn is an activity. Temporal retries turns and never a call:
 * whether a write is sent again is decided from the journal. Thread-safe.
 */
public final class TemporalDispatcher implements Dispatcher {
  /** How long a request is tried again when Temporal is down. A sweep makes up for a wake-up. */
  private static final Duration WAKE_PATIENCE = Duration.ofSeconds(5);

  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(10);

  /** Temporal requires a bound on a turn. A run that exceeds it is simply taken over. */
  private static final Duration LONGEST_TURN = Duration.ofDays(365);

  private final String where;
  private final String taskQueue;
  private final int concurrency;
  private final Duration takeoverAfter;
  private final WorkflowServiceStubs service;
  private final WorkflowClient client;
  private @Nullable WorkerFactory workers;
  private @Nullable Turns turns;

  private TemporalDispatcher(Builder settings) {
    this.where = "namespace " + settings.namespace + " of Temporal at " + settings.target;
    this.taskQueue = settings.taskQueue;
    this.concurrency = settings.concurrency;
    this.takeoverAfter = settings.takeoverAfter;
    this.service = WorkflowServiceStubs.newServiceStubs(settings.connection());
    this.client =
        WorkflowClient.newInstance(
            service, WorkflowClientOptions.newBuilder().setNamespace(settings.namespace).build());
  }

  /**
   * A builder for a dispatcher.
   *
   * @param target the host and port of Temporal's front end, such as {@code 127.0.0.1:7233}
   */
  public static Builder builder(String target) {
    return new Builder(target);
  }

  /**
   * {@inheritDoc}
   *
   * @throws WritException {@code store_failed} if Temporal cannot be reached, or lacks the
   *     namespace
   */
  @Override
  public synchronized void start(Node node) {
    if (workers != null) {
      throw new WritException(
          ErrorCode.INVALID_USE, "This dispatcher already serves a runtime. Build one for each.");
    }
    Duration beat = takeoverAfter.dividedBy(6);
    workers = WorkerFactory.newInstance(client);
    turns = new Turns(this, node, beat);
    Worker worker =
        workers.newWorker(
            taskQueue,
            WorkerOptions.newBuilder()
                .setMaxConcurrentActivityExecutionSize(concurrency)
                .setMaxHeartbeatThrottleInterval(beat)
                .setAllowActivityHeartbeatDuringShutdown(true)
                // The workflow cannot deadlock, and the default would take a pause of a second for
                // that.
                .setDefaultDeadlockDetectionTimeout(Duration.ofSeconds(30).toMillis())
                .build());
    ActivityOptions turn =
        ActivityOptions.newBuilder()
            .setStartToCloseTimeout(LONGEST_TURN)
            .setHeartbeatTimeout(takeoverAfter)
            .setRetryOptions(
                RetryOptions.newBuilder().setMaximumInterval(Duration.ofMinutes(1)).build())
            .build();
    worker.registerWorkflowImplementationTypes(
        WorkflowImplementationOptions.newBuilder().setDefaultActivityOptions(turn).build(),
        TurnLoop.class);
    worker.registerActivitiesImplementations(turns);
    try {
      workers.start();
    } catch (RuntimeException e) {
      throw failed("work for", e);
    }
  }

  @Override
  public void wake(Tenant tenant, RunId run) {
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setWorkflowId(taskQueue + "/" + tenant.name() + "/" + run.value())
            .setTaskQueue(taskQueue)
            .build();
    try {
      client
          .newUntypedWorkflowStub(RunWorkflow.TYPE, options)
          .signalWithStart(
              RunWorkflow.WAKE, new Object[0], new Object[] {tenant.name(), run.value()});
    } catch (RuntimeException e) {
      throw failed("signal", e);
    }
  }

  private WritException failed(String action, RuntimeException e) {
    Throwable reason =
        e instanceof StatusRuntimeException ? e : Objects.requireNonNullElse(e.getCause(), e);
    return new WritException(
        ErrorCode.STORE_FAILED,
        "Could not %s %s: %s. Check the address, the namespace and the credentials."
            .formatted(
                action,
                where,
                String.valueOf(reason.getMessage())
                    .lines()
                    .findFirst()
                    .orElse("")
                    .replaceFirst("\\.$", "")),
        e);
  }

  /** The time after which a silent node's runs are taken over. */
  @Override
  public Duration sweepInterval() {
    return takeoverAfter;
  }

  @Override
  public synchronized void stop() {
    if (workers != null && !workers.isShutdown()) {
      workers.shutdown();
    }
  }

  @Override
  public synchronized void close() {
    stop();
    if (workers != null && turns != null) {
      workers.awaitTermination(CLOSE_PATIENCE.toSeconds(), TimeUnit.SECONDS);
      turns.close();
    }
    service.shutdownNow();
    service.awaitTermination(CLOSE_PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Builds a dispatcher. Not thread-safe. */
  public static final class Builder {
    private final String target;
    private String namespace = "default";
    private String taskQueue = "writ";
    private int concurrency = 32;
    private Duration takeoverAfter = Duration.ofSeconds(30);
    private @Nullable SSLContext tls;
    private @Nullable Supplier<String> apiKey;

    private Builder(String target) {
      this.target = name("target", target);
    }

    private static String name(String what, String value) {
      require(
          !value.isBlank() && value.length() <= 255,
          "A " + what + " has 1 to 255 characters, and is not blank.");
      return value;
    }

    private static void require(boolean condition, String otherwise) {
      if (!condition) {
        throw new WritException(ErrorCode.INVALID_USE, otherwise);
      }
    }

    /** Sets the namespace, which must exist. The default is {@code default}. */
    public Builder namespace(String name) {
      namespace = name("namespace", name);
      return this;
    }

    /**
     * Sets the task queue. The default is {@code writ}. <b>Each store needs its own</b>, since a
     * node takes a run that its store lacks for finished.
     */
    public Builder taskQueue(String name) {
      taskQueue = name("task queue", name);
      return this;
    }

    /** Sets how many runs this node executes at once, from 1 to 10,000. The default is 32. */
    public Builder concurrency(int runs) {
      require(
          runs >= 1 && runs <= 10_000,
          "A node executes 1 to 10,000 runs at once, not " + runs + ".");
      concurrency = runs;
      return this;
    }

    /**
     * Sets how long a node may be silent before others take its runs over, from a second to a day.
     * The default is 30 seconds. Give every node the same, and more than its longest pause.
     */
    public Builder takeoverAfter(Duration silence) {
      require(
          silence.compareTo(Duration.ofSeconds(1)) >= 0
              && silence.compareTo(Duration.ofDays(1)) <= 0,
          "A takeover comes after a second to a day, not " + silence + ".");
      takeoverAfter = silence;
      return this;
    }

    /**
     * Connects with TLS, with the context's trust and its client certificate. The default is plain
     * text.
     */
    public Builder tls(SSLContext context) {
      tls = requireNonNull(context, "context");
      return this;
    }

    /** Sends an API key, which is asked for at each request. It needs {@link #tls}. */
    public Builder apiKey(Supplier<String> key) {
      apiKey = requireNonNull(key, "key");
      return this;
    }

    /** The dispatcher. It connects when it is first used. */
    public TemporalDispatcher build() {
      require(
          apiKey == null || tls != null,
          "An API key is sent only over TLS. Add tls(SSLContext.getDefault()).");
      return new TemporalDispatcher(this);
    }

    private WorkflowServiceStubsOptions connection() {
      WorkflowServiceStubsOptions.Builder options =
          WorkflowServiceStubsOptions.newBuilder()
              .setTarget(target)
              .setRpcRetryOptions(
                  RpcRetryOptions.newBuilder()
                      .setExpiration(WAKE_PATIENCE)
                      .validateBuildWithDefaults());
      if (tls != null) {
        ApplicationProtocolConfig http2 =
            new ApplicationProtocolConfig(
                Protocol.ALPN,
                SelectorFailureBehavior.NO_ADVERTISE,
                SelectedListenerFailureBehavior.ACCEPT,
                "h2");
        options.setSslContext(
            new JdkSslContext(
                tls,
                true,
                null,
                IdentityCipherSuiteFilter.INSTANCE,
                http2,
                ClientAuth.NONE,
                null,
                false));
      }
      if (apiKey != null) {
        options.addApiKey(apiKey::get);
      }
      return options.build();
    }
  }
}
