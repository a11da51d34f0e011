package dev.writ.core.agent;

import dev.writ.core.document.Document;
import dev.writ.core.document.Field;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonNumber;
import dev.writ.model.Prices;
import dev.writ.model.Usage;
import dev.writ.tool.Component;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The host's prices, by the model's id at its provider. */
record PriceList(String version, Map<String, Price> models) implements Prices {
  /** For a million tokens of each class. */
  record Price(
      String version,
      BigDecimal input,
      BigDecimal output,
      BigDecimal cachedInput,
      BigDecimal cacheWrite) {
    BigDecimal of(Usage usage) {
      long fresh = Math.max(0, usage.input() - usage.cached() - usage.cacheWrites());
      return times(input, fresh)
          .add(times(cachedInput, usage.cached()))
          .add(times(cacheWrite, usage.cacheWrites()))
          .add(times(output, usage.output()));
    }

    BigDecimal atMost(long inputTokens, long outputTokens) {
      return times(input.max(cacheWrite).max(cachedInput), inputTokens)
          .add(times(output, outputTokens));
    }

    private static BigDecimal times(BigDecimal price, long tokens) {
      return price.multiply(BigDecimal.valueOf(tokens, 6));
    }
  }

  static PriceList of(Document document) {
    return document.check(
        ErrorCode.INVALID_INPUT,
        list -> {
          list.allow(List.of("version", "models"));
          String version = list.require("version").flatMap(Field::text).orElse("");
          Map<String, Price> models = new HashMap<>();
          list.require("models")
              .map(Field::members)
              .orElse(Map.of())
              .forEach(
                  (model, prices) -> {
                    prices.allow(List.of("input", "output", "cachedInput", "cacheWrite"));
                    BigDecimal input = amount(prices.require("input"), BigDecimal.ZERO);
                    models.put(
                        model,
                        new Price(
                            version,
                            input,
                            amount(prices.require("output"), BigDecimal.ZERO),
                            amount(prices.find("cachedInput"), input),
                            amount(prices.find("cacheWrite"), input)));
                  });
          return new PriceList(version, Map.copyOf(models));
        });
  }

  private static BigDecimal amount(Optional<Field> field, BigDecimal absent) {
    if (field.isPresent()
        && field.get().value() instanceof JsonNumber price
        && price.value().signum() >= 0) {
      return price.value();
    }
    field.ifPresent(price -> price.expected("the price of a million tokens"));
    return absent;
  }

  @Override
  public void addTo(Component.Registry registry) {
    registry.provide(Prices.class, this);
  }
}
