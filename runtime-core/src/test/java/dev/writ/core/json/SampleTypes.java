package dev.writ.core.json;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.math.BigDecimal;
import java.net.URL;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.MonthDay;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Types as people write them. */
final class SampleTypes {
  static final List<Class<?>> USABLE =
      List.of(
          Refund.class,
          Tagged.class,
          Listed.class,
          Wrapped.class,
          Expr.class,
          Dates.class,
          Formats.class,
          Ids.class,
          Maps.class,
          Generics.class,
          Bean.class,
          Immutable.class,
          Named.class,
          Flat.class,
          Others.class);

  private SampleTypes() {}

  sealed interface Method permits Card, Transfer, Cash {}

  record Card(String last4) implements Method {}

  record Transfer(String account, Optional<String> last4) implements Method {}

  enum Cash implements Method {
    COINS,
    NOTES
  }

  record Refund(String order, Method method, List<Method> others, Optional<Method> fallback) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
  sealed interface Action {}

  record Open(String id) implements Action {}

  @JsonTypeName("shut")
  record Close(String id) implements Action {}

  record Stop() implements Action {}

  record Tagged(Action first, List<Action> rest, Open plain) {}

  @JsonTypeInfo(
      use = JsonTypeInfo.Id.NAME,
      include = JsonTypeInfo.As.EXISTING_PROPERTY,
      property = "kind")
  @JsonSubTypes({
    @JsonSubTypes.Type(value = Cat.class, name = "cat"),
    @JsonSubTypes.Type(value = Dog.class, name = "dog")
  })
  abstract static class Pet {
    public String name;

    public abstract String getKind();
  }

  static final class Cat extends Pet {
    public int lives;

    @Override
    public String getKind() {
      return "cat";
    }
  }

  static final class Dog extends Pet {
    @Override
    public String getKind() {
      return "dog";
    }
  }

  record Listed(Pet pet, Map<String, Pet> pets) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
  sealed interface Boxed {}

  record Small(int size) implements Boxed {}

  record Large(int size) implements Boxed {}

  record Wrapped(Boxed box) {}

  sealed interface Expr {}

  record Literal(int value) implements Expr {}

  record Sum(Expr left, Expr right) implements Expr {}

  record Dates(
      YearMonth month,
      Year year,
      MonthDay day,
      ZoneOffset offset,
      LocalDate date,
      Instant time,
      DayOfWeek weekday,
      Currency currency,
      Locale locale) {}

  enum Level {
    LOW,
    HIGH
  }

  record Formats(
      @JsonFormat(pattern = "dd.MM.yyyy") LocalDate due,
      @JsonFormat(pattern = "dd/MM/yyyy HH:mm") List<LocalDateTime> times,
      @JsonFormat(pattern = "MM/yyyy") Optional<YearMonth> expiry,
      @JsonFormat(shape = JsonFormat.Shape.STRING) BigDecimal euros,
      @JsonSerialize(using = ToStringSerializer.class) long id,
      @JsonFormat(shape = JsonFormat.Shape.NUMBER) Level level,
      @JsonFormat(shape = JsonFormat.Shape.NUMBER) Instant at) {}

  record OrderId(@JsonValue String value) {}

  record Cents(long value) {
    @JsonValue
    @Override
    public long value() {
      return value;
    }
  }

  static final class Sku {
    private final UUID id;

    private Sku(UUID id) {
      this.id = id;
    }

    @JsonCreator
    static Sku of(UUID id) {
      return new Sku(id);
    }

    @JsonValue
    UUID id() {
      return id;
    }
  }

  record Money(BigDecimal amount, Currency currency) {}

  record Ids(OrderId order, Cents cents, Optional<Sku> sku, Set<OrderId> others, Money price) {}

  enum Size {
    @JsonProperty("s")
    SMALL,
    @JsonProperty("l")
    LARGE
  }

  record Maps(
      Map<Size, Integer> bySize,
      Map<Integer, String> byNumber,
      Map<LocalDate, Money> byDay,
      Map<String, List<Money>> byName,
      Map<OrderId, String> byOrder) {}

  record Page<T>(List<T> items, Optional<T> first) {}

  sealed interface Result<T> {}

  record Ok<T>(T value) implements Result<T> {}

  record Failed<T>(String error) implements Result<T> {}

  record Generics(Page<Money> prices, Page<OrderId> orders, Result<Money> result) {}

  static class Bean {
    private String storedName;
    private List<Integer> counts;
    private int cache;

    public String getName() {
      return storedName;
    }

    public void setName(String name) {
      storedName = name;
      cache++;
    }

    public List<Integer> getCounts() {
      return counts;
    }

    public void setCounts(List<Integer> counts) {
      this.counts = counts;
    }

    public boolean isEmpty() {
      return counts.isEmpty();
    }
  }

  static final class Immutable {
    private final String city;

    @JsonCreator
    Immutable(@JsonProperty("town") String city) {
      this.city = city;
    }

    @JsonProperty("town")
    public String getCity() {
      return city;
    }
  }

  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  record Named(
      String orderId,
      @JsonProperty("EUR") int euros,
      @JsonIgnore String note,
      @JsonAlias("n") String firstName) {}

  static class Flat {
    public String id;
    @JsonUnwrapped public Money price;
  }

  record Others(
      OptionalInt count,
      URL site,
      String[] words,
      dev.writ.json.JsonValue any,
      @Nullable String note) {}
}
