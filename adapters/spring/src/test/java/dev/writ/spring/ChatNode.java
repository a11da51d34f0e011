package dev.writ.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.Session;
import dev.writ.Writ;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.tool.Tool;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/**
 * A chat service on Spring Boot, for a JVM of its own. A request is one line on a socket, and so is
 * its reply. It prints its port, and then "stalled" each time that it stops to await its kill.
 */
@Configuration(proxyBeanMethods = false)
@EnableTransactionManagement
@ImportAutoConfiguration(WritAutoConfiguration.class)
@Import(ChatNode.Chats.class)
class ChatNode {
  static final int POOL = 10;

  record Payment(String chat) {}

  static final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  @Bean
  HikariDataSource dataSource(@Value("${url}") String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(POOL);
    // The pool serves its waiters in no order, so on a loaded machine one can be passed over for
    // long. Transactions that each needed a second connection would still run into this timeout.
    pool.setConnectionTimeout(Duration.ofMinutes(3).toMillis());
    pool.addDataSourceProperty("ApplicationName", "node " + ProcessHandle.current().pid());
    return pool;
  }

  @Bean
  PlatformTransactionManager transactionManager(DataSource pool) {
    return new DataSourceTransactionManager(pool);
  }

  /** The ledger has no unique key, so a write that repeats would show. */
  @Bean
  Agent clerk(DataSource pool, @Value("${stallAfterPayment}") int stallAfter) {
    AtomicInteger payments = new AtomicInteger();
    Tool<Payment> pay =
        Tool.once(
            "pay",
            Payment.class,
            payment -> {
              new JdbcTemplate(pool)
                  .update(
                      "INSERT INTO ledger VALUES (?, ?)",
                      payment.chat(),
                      ProcessHandle.current().pid());
              if (payments.incrementAndGet() == stallAfter) {
                stall();
              }
              return "paid";
            });
    return Agent.named("clerk").model(ScriptedModel.of("main", ChatNode::reply)).tools(pay);
  }

  /**
   * Pays when it is asked to. Its answer is all that the user has said, in the order it was told.
   */
  private static Message reply(ModelRequest request) {
    Message last = request.messages().get(request.messages().size() - 1);
    if (last.role() == Message.Role.USER && last.text().startsWith("pay:")) {
      String arguments = "{\"chat\": \"" + last.text().substring("pay:".length()) + "\"}";
      return Message.assistant("", List.of(new RequestedCall("call", "pay", arguments)));
    }
    return Message.assistant(
        request.messages().stream()
            .filter(message -> message.role() == Message.Role.USER)
            .map(Message::text)
            .collect(Collectors.joining(" ")),
        List.of());
  }

  private static void stall() {
    System.out.println("stalled");
    new CompletableFuture<Void>().join();
  }

  /** What a controller would call. */
  static class Chats {
    private final Writ writ;
    private final Agent clerk;
    private final JdbcTemplate database;

    Chats(Writ writ, Agent clerk, DataSource pool) {
      this.writ = writ;
      this.clerk = clerk;
      this.database = new JdbcTemplate(pool);
    }

    private Session session(String chat) {
      return writ.session(clerk, RunId.of(chat));
    }

    @Transactional
    public String send(String chat, String id, String text, String then) {
      database.update("INSERT INTO message VALUES (?, ?) ON CONFLICT DO NOTHING", chat, id);
      session(chat).send(id, text);
      if (then.equals("rollback")) {
        throw new Declined();
      } else if (then.equals("stall")) {
        stall();
      }
      return "committed";
    }

    /** Gives the answer, or names the process and the runtime whose write is in doubt. */
    public String await(String chat) {
      Run run = session(chat).await();
      if (run.doubts().isEmpty()) {
        return run.waits().isEmpty() ? "answer " + run.result(String.class) : "waiting";
      }
      return run.events().stream()
          .filter(event -> event.type().equals("effect.intent"))
          .reduce((earlier, later) -> later)
          .map(intent -> intent.data().get("process").asObject())
          .map(process -> "doubt " + process.get("pid") + " " + process.get("runtime").asText())
          .orElseThrow();
    }

    /** Answers a doubt as an operator would, who knows that its process is gone. */
    public String reconcile(String chat) {
      boolean paid = !database.queryForList("SELECT 1 FROM ledger WHERE chat = ?", chat).isEmpty();
      writ.reconcile(
          session(chat).run().doubts().get(0).id(),
          paid ? Reconciliation.applied("paid") : Reconciliation.notApplied(),
          "ada",
          "The ledger says so.");
      return "reconciled";
    }
  }

  private static String answer(Chats chats, String[] words) {
    try {
      return switch (words[0]) {
        case "send" -> chats.send(words[1], words[2], words[3], words[4]);
        case "await" -> chats.await(words[1]);
        default -> chats.reconcile(words[1]);
      };
    } catch (Declined e) {
      return "rolled back";
    } catch (RuntimeException e) {
      e.printStackTrace();
      return "failed: " + e;
    }
  }

  private static void serve(Chats chats, Socket client) {
    try (client) {
      String line =
          new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8)).readLine();
      client.getOutputStream().write((answer(chats, line.split(" ")) + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void main(String[] args) throws IOException {
    new Thread(ChatNode::haltWithTheTest).start();
    try (ServerSocket server = new ServerSocket(0, 1000, InetAddress.getLoopbackAddress())) {
      Chats chats = SpringApplication.run(ChatNode.class, args).getBean(Chats.class);
      System.out.println("port " + server.getLocalPort());
      while (true) {
        Socket client = server.accept();
        new Thread(() -> serve(chats, client)).start();
      }
    } catch (RuntimeException e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  /** The input ends when the test's JVM does. */
  private static void haltWithTheTest() {
    try {
      System.in.read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }
}
