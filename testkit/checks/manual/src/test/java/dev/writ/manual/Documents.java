package dev.writ.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.a2a.A2a;
import dev.writ.duckdb.SqlAudit;
import dev.writ.http.HttpTools;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.local.LocalTools;
import dev.writ.manual.Page.Block;
import dev.writ.mcp.Mcp;
import dev.writ.model.Prices;
import dev.writ.models.Models;
import dev.writ.packs.Packs;
import dev.writ.policy.Contract;
import dev.writ.retrieval.Knowledge;
import dev.writ.run.RunQuery;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import dev.writ.verify.Claim;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.lang.module.FindException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.xml.sax.InputSource;

/** Gives each kind of document in the manual to the code that reads it. */
final class Documents {
  /** The host's tools that the manual's manifests use. */
  private static final List<String> TOOLS =
      List.of(
          "pay",
          "refund",
          "carrier.book",
          "carrier.track",
          "contacts.find",
          "mail.send",
          "hotel.book",
          "hotel.find",
          "hotel.cancel",
          "flight.book");

  private Documents() {}

  /** Saves a page's manifests as {@code NAME.yaml}, and its packs in folders beside this one. */
  static void save(Page page, Path folder) throws IOException {
    for (Block block : page.blocks("yaml")) {
      for (String name : Repository.find(block.text(), "^name: (\\S+)")) {
        Path file =
            isPack(block)
                ? Files.createDirectories(folder.resolveSibling(name)).resolve("pack.yaml")
                : folder.resolve(name + ".yaml");
        Files.writeString(file, block.text());
      }
    }
  }

  /** A price list, a pack, a manifest, or some keys of a manifest. */
  static void yaml(Block block, Path scratch) throws IOException {
    if (has(block, "version") && !has(block, "writ")) {
      Prices.parse(block.text());
      return;
    }
    Path folder = Files.createDirectories(scratch.resolve("workspace"));
    save(block.page(), folder);
    Path file = Files.writeString(folder.resolve("flow.yaml"), manifest(block));
    Writ.Builder host =
        Writ.builder()
            .register(dev.writ.documents.Documents.tool())
            .register(LocalTools.all(), HttpTools.all(), Models.providers())
            .register(Mcp.create(), A2a.provider(), Knowledge.sections().build());
    TOOLS.forEach(name -> host.register(Tool.once(name, JsonValue.class, input -> input)));
    if (!has(block, "models")) {
      host.register(Given.model);
    }
    try (Writ writ = host.build()) {
      writ.plan(Packs.builder().offline().build().read(file));
    }
  }

  private static String manifest(Block block) {
    String keys = block.text();
    if (isPack(block)) {
      keys =
          "packs: {%1$s: {path: ../%1$s}}\n"
              .formatted(Repository.find(keys, "^name: (\\S+)").get(0));
    }
    return (keys.startsWith("writ:") ? "" : "writ: 1\nname: fragment\n")
        + keys
        + (has(block, "steps") ? "" : "steps: [{id: only, uses: value, with: 1}]\n");
  }

  private static boolean isPack(Block block) {
    return has(block, "writ") && !has(block, "steps");
  }

  private static boolean has(Block block, String key) {
    return block.text().lines().anyMatch(line -> line.startsWith(key + ":"));
  }

  static void json(Block block) {
    JsonValue value = Json.parse(block.text());
    if (block.text().contains("\"objective\"")) {
      Contract.parse(block.text());
    } else if (block.text().contains("\"claims\"")) {
      assertThat(Claim.in(value)).isNotEmpty();
    }
  }

  static void sql(Block block) {
    try (Store store = Store.inMemory();
        SqlAudit audit = SqlAudit.of(store, RunQuery.all())) {
      audit.query(block.text());
    }
  }

  /** Part of a POM. Each of Writ's artifacts in it must be built here, in that version. */
  static void xml(Block block) throws Exception {
    DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(new InputSource(new StringReader(block.text())));
    List<String> built =
        Repository.files("(.*/)?pom\\.xml")
            .flatMap(pom -> Repository.find(Repository.read(pom), "^  <artifactId>(.*)<").stream())
            .toList();
    assertThat(Repository.find(block.text(), "<artifactId>(writ-.*)<")).isSubsetOf(built);
    assertThat(Repository.find(block.text(), "writ-.*\\s+<version>(.*)<"))
        .containsOnly(Repository.find(Repository.read("pom.xml"), "^  <version>(.*)<").get(0));
  }

  /** Properties of the Spring Boot starter. */
  static void properties(Block block) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(block.text()));
    String metadata =
        Repository.read(
            "adapters/spring/src/main/resources/META-INF/spring-configuration-metadata.json");
    assertThat(properties.stringPropertyNames())
        .filteredOn(name -> !name.startsWith("server."))
        .isNotEmpty()
        .isSubsetOf(Repository.find(metadata, "\"name\": \"(.*?)\""));
  }

  /** A module's declaration, which may name only modules that exist. */
  static void module(Block block) {
    List<String> modules = new ArrayList<>();
    for (String entry : Examples.CLASS_PATH.split(File.pathSeparator)) {
      try {
        ModuleFinder.of(Path.of(entry)).findAll().forEach(m -> modules.add(m.descriptor().name()));
      } catch (FindException notAModule) {
        // Some of the frameworks' jars work only on the class path.
      }
    }
    assertThat(block.text()).matches("module [\\w.]+ \\{\n(  (requires|opens) [\\w., ]+;\n)+}\n");
    assertThat(
            Repository.find(block.text(), "(?:requires| to) (.*);").stream()
                .flatMap(names -> Stream.of(names.split(", "))))
        .isSubsetOf(modules);
  }
}
