package dev.writ.manual;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;

/** The names that the manual's examples use without declaring them. */
public final class Given {
  public static Bank bank = new Bank();
  public static ShopTools shop = new ShopTools();
  public static String apiKey = "not-a-key";
  public static String image = "sha256:" + "0".repeat(64);
  public static JsonObject inputSchema = Json.object().with("type", "object");
  public static JsonObject outputSchema = inputSchema;
  public static SpanExporter exporter = SpanExporter.composite();
  public static RunId id = RunId.of("ticket-4711");

  public static Model model =
      ScriptedModel.of(
          "main",
          List.of(
              Map.of("calls", List.of(Map.of("name", "refund", "arguments", new Refund("A", 250)))),
              "{\"refunded\": true, \"reply\": \"Sorry.\"}"));
  public static Agent support = new Shop().agent();
  public static Agent agent = support;
  public static Agent clerk = support;
  public static RunRequest request = RunRequest.of(support, id, "A-17 arrived broken.");
  public static Flow flow =
      Flow.builder("orders")
          .input("order", String.class)
          .step("echo", "value", step -> step.with("${{ inputs.order }}"))
          .build();

  /** A payment whose reply is always lost. */
  public static Tool<Payment> pay =
      Tool.once(
              "pay",
              Payment.class,
              payment -> {
                throw new IllegalStateException("The line went dead.");
              })
          .returns(Receipt.class)
          .spends("euros", payment -> BigDecimal.ONE);

  // Scenes sets these for each page.
  public static Store store;
  public static Writ writ;
  public static Run run;

  /** Only examples that are not run use it. */
  public static DataSource dataSource;

  private Given() {}

  public record Refund(String order, int euros) {}

  public record Payment(String to) {}

  public record Receipt(String id) {}

  public interface Assistant {
    String chat(String message);
  }

  public static final class Bank {
    public Receipt send(Object payment, String key) {
      return new Receipt(key);
    }

    public Optional<Receipt> find(String key) {
      return Optional.empty();
    }
  }

  public static final class Shop {
    private final List<Refund> refunds = new CopyOnWriteArrayList<>();

    public List<Refund> refunds() {
      return refunds;
    }

    public Agent agent() {
      return Agent.named("support")
          .model(model)
          .instructions("Settle the customer's complaint.")
          .tools(
              Tool.once("refund", Refund.class, r -> refunds.add(r)).askWhen(r -> r.euros() > 100));
    }
  }

  public static final class ShopTools {
    @dev.langchain4j.agent.tool.Tool
    public String order(String id) {
      return id;
    }

    @dev.langchain4j.agent.tool.Tool
    public String refund(String order) {
      return order;
    }
  }

  public interface MyStore {
    static Store open(Path folder) {
      return DuckDbStore.open(folder);
    }
  }
}
