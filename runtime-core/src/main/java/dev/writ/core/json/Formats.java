package dev.writ.core.json;

import com.google.re2j.Pattern;
import java.util.Map;
import java.util.stream.Stream;
import shaded.writ.networknt.schema.ExecutionContext;
import shaded.writ.networknt.schema.SchemaContext;
import shaded.writ.networknt.schema.dialect.DefaultDialectRegistry;
import shaded.writ.networknt.schema.dialect.Dialect;
import shaded.writ.networknt.schema.dialect.DialectRegistry;
import shaded.writ.networknt.schema.dialect.Dialects;
import shaded.writ.networknt.schema.format.Format;

/** Narrows the formats for which the validator accepts more than JSON Schema does. */
final class Formats {
  private static final String TIME = "\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?(?:[Zz]|[+-]\\d\\d:\\d\\d)";

  /**
   * {@code java.net.URI} takes an authority with any port, and with any number of colons or at
   * signs.
   */
  private static final String ADDRESS =
      "(?s)(?:[^:/?#]+:)?(?://(?:[^@/?#]*@)?(?:\\[[^/?#]*\\]|[^:@/?#]*)(?::\\d*)?(?:[/?#].*)?|/(?:[^/].*)?|[^/:?#]*(?:[?#].*)?|[^/:?#]+/.*)|[^:/?#]+:[^/].*";

  private static final Map<String, String> SHAPES =
      Map.of(
          "date-time", "\\d{4}-\\d\\d-\\d\\d[Tt]" + TIME,
          "time", TIME,
          "uri", ADDRESS,
          "uri-reference", ADDRESS,
          "iri", ADDRESS,
          "iri-reference", ADDRESS);

  private Formats() {}

  /** Every draft, with the narrower formats. */
  static DialectRegistry dialects() {
    return new DefaultDialectRegistry(
        Stream.of(
                Dialects.getDraft4(),
                Dialects.getDraft6(),
                Dialects.getDraft7(),
                Dialects.getDraft201909(),
                Dialects.getDraft202012())
            .map(draft -> Dialect.builder(draft).formats(Formats::narrow).build())
            .toList());
  }

  private static void narrow(Map<String, Format> formats) {
    SHAPES.forEach(
        (name, shape) ->
            formats.computeIfPresent(
                name, (unused, stock) -> new Narrowed(stock, Pattern.compile(shape))));
  }

  private record Narrowed(Format stock, Pattern shape) implements Format {
    @Override
    public String getName() {
      return stock.getName();
    }

    @Override
    public String getMessageKey() {
      return stock.getMessageKey();
    }

    @Override
    public boolean matches(ExecutionContext execution, SchemaContext schema, String value) {
      return shape.matches(value) && stock.matches(execution, schema, value);
    }
  }
}
