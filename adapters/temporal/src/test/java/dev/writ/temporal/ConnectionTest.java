package dev.writ.temporal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import io.temporal.api.workflowservice.v1.GetSystemInfoRequest;
import io.temporal.api.workflowservice.v1.GetSystemInfoResponse;
import io.temporal.api.workflowservice.v1.SignalWithStartWorkflowExecutionRequest;
import io.temporal.api.workflowservice.v1.SignalWithStartWorkflowExecutionResponse;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The development server has no TLS, so a stub on loopback stands in for a service that has. */
class ConnectionTest {
  private static final char[] PASSWORD = "password".toCharArray();

  private final List<String> received = new CopyOnWriteArrayList<>();

  private final class Frontend extends WorkflowServiceGrpc.WorkflowServiceImplBase
      implements ServerInterceptor {
    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
        ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
      received.add(headers.get(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER)));
      return next.startCall(call, headers);
    }

    @Override
    public void getSystemInfo(
        GetSystemInfoRequest request, StreamObserver<GetSystemInfoResponse> reply) {
      reply.onNext(GetSystemInfoResponse.getDefaultInstance());
      reply.onCompleted();
    }

    @Override
    public void signalWithStartWorkflowExecution(
        SignalWithStartWorkflowExecutionRequest request,
        StreamObserver<SignalWithStartWorkflowExecutionResponse> reply) {
      received.add(request.getNamespace() + " " + request.getWorkflowId());
      reply.onNext(SignalWithStartWorkflowExecutionResponse.newBuilder().setRunId("1").build());
      reply.onCompleted();
    }
  }

  private static KeyStore selfSigned(Path file) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                file.toString()));
    command.addAll(
        List.of(
            "-genkeypair -keyalg EC -alias a -dname CN=test -ext san=ip:127.0.0.1 -storepass password"
                .split(" ")));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    return KeyStore.getInstance(file.toFile(), PASSWORD);
  }

  @Test
  void the_certificate_and_the_key_reach_only_a_service_that_is_trusted(@TempDir Path folder)
      throws Exception {
    KeyStore store = selfSigned(folder.resolve("keys.p12"));
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, PASSWORD);
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext trusting = SSLContext.getInstance("TLS");
    trusting.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    Frontend frontend = new Frontend();
    Server server =
        NettyServerBuilder.forAddress(
                new InetSocketAddress("127.0.0.1", 0),
                TlsServerCredentials.newBuilder()
                    .keyManager(keys.getKeyManagers())
                    .trustManager(trust.getTrustManagers())
                    .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
                    .build())
            .addService(ServerInterceptors.intercept(frontend, frontend))
            .build()
            .start();
    TemporalDispatcher.Builder builder =
        TemporalDispatcher.builder("127.0.0.1:" + server.getPort())
            .namespace("shop")
            .apiKey(() -> "k-123");
    try (Dispatcher wary = builder.tls(SSLContext.getDefault()).build();
        Dispatcher dispatcher = builder.tls(trusting).build()) {
      assertThatThrownBy(() -> wary.wake(Tenant.DEFAULT, RunId.of("r1")))
          .hasMessageContaining("Could not signal")
          .hasMessageNotContaining("k-123");
      assertThat(received).isEmpty();

      dispatcher.wake(Tenant.DEFAULT, RunId.of("r1"));

      assertThat(received).containsOnly("Bearer k-123", "shop writ/default/r1");
    } finally {
      server.shutdownNow();
    }
  }

  @Test
  void bad_settings_are_refused_before_anything_connects() {
    TemporalDispatcher.Builder builder = TemporalDispatcher.builder("unused");

    assertThatThrownBy(() -> builder.taskQueue(" ")).hasMessageContaining("task queue");
    assertThatThrownBy(() -> builder.concurrency(0)).hasMessageContaining("1 to 10,000");
    assertThatThrownBy(() -> builder.takeoverAfter(Duration.ZERO))
        .hasMessageContaining("a second to a day");
    assertThatThrownBy(() -> builder.apiKey(() -> "k").build())
        .hasMessageContaining("only over TLS");
  }
}
