package dev.writ.core.tool;

import dev.writ.core.document.Document;
import dev.writ.core.document.Field;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Budget;
import dev.writ.internal.EmbeddingHandler;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonValue;
import dev.writ.model.Prices;
import dev.writ.model.Usage;
import dev.writ.tool.Component;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The host's prices, by the model's id at its provider. */
public record PriceList(String version, Map<String, Price> models) implements Prices {
  /** For a million tokens of each class. */
  public record Price(
      String version,
      BigDecimal input,
      BigDecimal output,
      BigDecimal cachedInput,
      BigDecimal cacheWrite) {
    public BigDecimal of(Usage usage) {
      long fresh = Math.max(0, usage.input() - usage.cached() - usage.cacheWrites());
      return times(input, fresh)
          .add(times(cachedInput, usage.cached()))
          .add(times(cacheWrite, usage.cacheWrites()))
          .add(times(output, usage.output()));
    }

    public BigDecimal atMost(long inputTokens, long outputTokens) {
      return times(input.max(cacheWrite).max(cachedInput), inputTokens)
          .add(times(output, outputTokens));
    }

    private static BigDecimal times(BigDecimal price, long tokens) {
      return price.multiply(BigDecimal.valueOf(tokens, 6));
    }
  }

  /** The model's price in the last list that has one. */
  public static Optional<Price> find(Catalog catalog, String model) {
    return catalog.all(Prices.class).stream()
        .flatMap(list -> Stream.ofNullable(((PriceList) list).models().get(model)))
        .reduce((earlier, later) -> later);
  }

  /** The tool, spending money if it is an embedding model that has a price. */
  @SuppressWarnings("unchecked") // A tool takes the input of its handler.
  static ToolValue<?> applied(Catalog catalog, ToolValue<?> tool) {
    if (!(tool.handler() instanceof EmbeddingHandler model)) {
      return tool;
    }
    Optional<BigDecimal> perToken =
        find(catalog, model.version())
            .or(() -> find(catalog, model.model()))
            .map(price -> Price.times(price.input(), 1));
    return perToken.isEmpty()
        ? tool
        : (ToolValue<?>)
            ((ToolValue<JsonValue>) tool)
                .withHandler(model.charging(perToken.get()))
                .spends(Budget.MONEY, input -> model.mostTokens(input).multiply(perToken.get()));
  }

  public static PriceList of(Document document) {
    return document.check(ErrorCode.INVALID_INPUT, PriceList::read);
  }

  private static PriceList read(Field list) {
    list.allow("version", "models");
    String version = list.require("version").flatMap(Field::text).orElse("");
    Map<String, Price> models = new HashMap<>();
    Map<String, Field> entries = list.require("models").map(Field::members).orElse(Map.of());
    entries.forEach((model, prices) -> models.put(model, price(version, prices)));
    return new PriceList(version, Map.copyOf(models));
  }

  private static Price price(String version, Field prices) {
    prices.allow("input", "output", "cachedInput", "cacheWrite");
    BigDecimal input = prices.require("input").flatMap(PriceList::amount).orElse(BigDecimal.ZERO);
    return new Price(
        version,
        input,
        prices.require("output").flatMap(PriceList::amount).orElse(BigDecimal.ZERO),
        prices.find("cachedInput", PriceList::amount).orElse(input),
        prices.find("cacheWrite", PriceList::amount).orElse(input));
  }

  private static Optional<BigDecimal> amount(Field field) {
    return field.value() instanceof JsonNumber price && price.value().signum() >= 0
        ? Optional.of(price.value())
        : field.expected("the price of a million tokens");
  }

  @Override
  public void addTo(Component.Registry registry) {
    registry.provide(Prices.class, this);
  }

  static Optional<Failure> lackedBy(ToolValue<?> tool, Behaviour behaviour) {
    Signature.About about = tool.signature().about();
    String priced =
        tool.handler() instanceof EmbeddingHandler embedding && behaviour.needsEmbeddingPrices()
            ? embedding.model()
            : about.model();
    if (priced.isEmpty() || about.spends().contains(Budget.MONEY)) {
      return Optional.empty();
    }
    return Optional.of(
        new Failure(
            ErrorCode.INVALID_INPUT,
            "The budget or a policy limits money, and the host has no price for '%s'. Register a price list that has one."
                .formatted(priced)));
  }
}
