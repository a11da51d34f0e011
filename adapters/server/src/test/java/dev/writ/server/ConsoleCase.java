package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/**
 * A browser for each class of the console's tests, and a shop for each test. No script may fail.
 */
@Tag("interop")
abstract class ConsoleCase {
  @TempDir static Path downloads;
  static Browser browser;

  Shop shop = Shop.withSupervisors();

  @BeforeAll
  static void start() throws IOException {
    browser = new Browser(downloads);
  }

  @AfterAll
  static void stop() {
    browser.close();
  }

  @AfterEach
  void no_script_failed() {
    try {
      browser.open("about:blank");
      assertThat(browser.complaints()).isEmpty();
    } finally {
      shop.close();
    }
  }

  void use(Shop other) {
    shop.close();
    shop = other;
  }

  void go(String page) {
    browser.open(shop.server.uri() + "/#/" + page);
  }

  static void awaitStatus(String status) {
    browser.find("//div[@class='title']//*[@data-state='" + status + "']");
  }

  /** Waits for an element that holds the text, and gives all of its text. */
  static String shown(String xpath, String text) {
    return browser.text(xpath + "[contains(., \"" + text + "\")]");
  }
}
