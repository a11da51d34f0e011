package dev.writ.samples.assistant;

import dev.langchain4j.agent.tool.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The tools, which know nothing of Writ either. A booking is a line in a file. */
final class Restaurant {
  private static final int TABLES = 12;

  private final Path book;

  Restaurant(Path book) {
    this.book = book;
  }

  @Tool("Says how many tables are free tonight.")
  int freeTables() throws IOException {
    return TABLES - (Files.exists(book) ? Files.readAllLines(book).size() : 0);
  }

  @Tool("Books a table for tonight.")
  String book(String name, int guests) throws IOException {
    String line = name.replaceAll("\\R", " ") + ", " + guests + "\n";
    Files.writeString(book, line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    return "Booked.";
  }
}
