package dev.writ.core.document;

import dev.writ.error.WritException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Feeds YAML to a tree. Only the library's parser is used: it neither recurses nor constructs. */
final class YamlSyntax {
  private static final String TEXT_TAG = "tag:yaml.org,2002:str";

  private YamlSyntax() {}

  static Document read(String text, Tree tree) {
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(Integer.MAX_VALUE)
            // The parser copies an unfinished scalar each time that it refills its buffer.
            .setBufferSize(text.length() + 1)
            .build();
    Place last = Place.START;
    int documents = 0;
    try {
      ParserImpl events = new ParserImpl(settings, new StreamReader(settings, text));
      while (events.hasNext()) {
        Event event = events.next();
        last = place(event.getStartMark());
        if (event instanceof DocumentStartEvent && ++documents > 1) {
          throw tree.syntax(last, "Expected one document, found another. Give it its own file.");
        }
        feed(event, last, tree);
      }
      return tree.document();
    } catch (MarkedYamlEngineException e) {
      throw malformed(e, text, tree);
    } catch (ReaderException e) {
      throw tree.syntax(
          Place.after(text.substring(0, Math.max(0, text.indexOf(e.getCodePoint())))),
          "The character U+%04X is not allowed. Save the file as UTF-8 text."
              .formatted(e.getCodePoint()));
    } catch (YamlEngineException | IllegalArgumentException e) {
      throw tree.syntax(last, "Not valid YAML after this point: " + e.getMessage());
    }
  }

  private static void feed(Event event, Place place, Tree tree) {
    if (event instanceof AliasEvent alias) {
      tree.alias(alias.getAlias().getValue(), place);
    } else if (event instanceof CollectionStartEvent start) {
      start.getTag().ifPresent(tag -> refuseTag(tag, place, tree));
      tree.open(start instanceof MappingStartEvent, place, anchor(start));
    } else if (event instanceof CollectionEndEvent) {
      tree.close();
    } else if (event instanceof ScalarEvent scalar) {
      scalar
          .getTag()
          .filter(tag -> !tag.equals(TEXT_TAG))
          .ifPresent(t -> refuseTag(t, place, tree));
      boolean plain = scalar.isPlain() && scalar.getTag().isEmpty();
      if (plain && !tree.expectsKey()) {
        tree.plain(scalar.getValue(), place, anchor(scalar));
        return;
      }
      if (plain && scalar.getValue().equals("<<")) {
        tree.fault(
            place, "YAML 1.2 has no merge key (<<). Alias the whole value, or write its keys out.");
      }
      tree.text(scalar.getValue(), place, anchor(scalar));
    }
  }

  private static void refuseTag(String tag, Place place, Tree tree) {
    tree.fault(
        place,
        "The tag %s is not supported. Remove it or, if it is text, quote it."
            .formatted(Names.brief(tag)));
  }

  private static WritException malformed(MarkedYamlEngineException e, String text, Tree tree) {
    Place place = place(e.getProblemMark());
    String context =
        e.getContext() == null || e.getContext().isEmpty() || e.getContextMark().isEmpty()
            ? ""
            : " (" + e.getContext() + " from line " + place(e.getContextMark()).line() + ")";
    boolean template =
        text.lines().skip(place.line() - 1L).limit(1).anyMatch(line -> line.contains("${{"));
    int pasted = text.indexOf('\u00A0');
    String space =
        pasted < 0
            ? ""
            : " Line %s has a no-break space, which YAML does not take for a space."
                .formatted(Place.after(text.substring(0, pasted)).line());
    return tree.syntax(
        place,
        "Not valid YAML: "
            + e.getProblem()
            + context
            + (template ? ". Put double quotes around a value that holds a template." : ".")
            + space);
  }

  private static @Nullable String anchor(NodeEvent event) {
    return event.getAnchor().map(Anchor::getValue).orElse(null);
  }

  private static Place place(Optional<Mark> mark) {
    return mark.map(at -> new Place(at.getLine() + 1, at.getColumn() + 1)).orElse(Place.START);
  }
}
