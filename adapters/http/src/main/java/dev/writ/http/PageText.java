package dev.writ.http;

import java.util.regex.Pattern;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.nodes.TextNode;
import org.jsoup.select.NodeVisitor;

/** A page's text with a line for each block. jsoup's own puts the whole page on one line. */
final class PageText implements NodeVisitor {
  private static final String UNSEEN = "script, style, template, svg, iframe, [hidden]";
  private static final Pattern SPACES = Pattern.compile("[\\s\\u00A0]+");

  private final StringBuilder text = new StringBuilder();
  private int preformatted;

  private PageText() {}

  static String of(Document page) {
    page.body().children().select(UNSEEN).remove();
    PageText visitor = new PageText();
    page.body().traverse(visitor);
    return visitor.text.toString().strip();
  }

  @Override
  public void head(Node node, int depth) {
    if (node instanceof TextNode words) {
      write(words.getWholeText());
    } else if (node instanceof Element element) {
      preformatted += element.nameIs("pre") ? 1 : 0;
      if (isCell(element) && element.previousElementSibling() != null) {
        write(" | ");
      }
      endLineAt(element);
    }
  }

  @Override
  public void tail(Node node, int depth) {
    if (node instanceof Element element) {
      preformatted -= element.nameIs("pre") ? 1 : 0;
      endLineAt(element);
    }
  }

  private void write(String words) {
    if (preformatted > 0) {
      text.append(words);
    } else {
      String flowed = SPACES.matcher(words).replaceAll(" ");
      text.append(last() == ' ' || last() == '\n' ? flowed.stripLeading() : flowed);
    }
  }

  private void endLineAt(Element element) {
    if (element.nameIs("br") || (element.isBlock() && !isCell(element) && !isPhrase(element))) {
      while (last() == ' ') {
        text.setLength(text.length() - 1);
      }
      text.append(last() == '\n' ? "" : "\n");
    }
  }

  private char last() {
    return text.isEmpty() ? '\n' : text.charAt(text.length() - 1);
  }

  private static boolean isCell(Element element) {
    return element.nameIs("td") || element.nameIs("th");
  }

  /** jsoup counts these as blocks because they may hold some, but they sit inside sentences. */
  private static boolean isPhrase(Element element) {
    return element.nameIs("ins") || element.nameIs("del");
  }
}
