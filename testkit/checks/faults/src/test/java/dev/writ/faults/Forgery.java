package dev.writ.faults;

import dev.writ.Writ;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Files whose hashes and checksums hold, whatever they say. */
final class Forgery {
  private Forgery() {}

  /** A run that waits for an approval, and the same run when it has finished. */
  static List<String> originals() throws IOException {
    Site site = new Site(Files.createTempDirectory("originals"));
    Shop shop = new Shop(site.ledger());
    Path file = site.home().resolve("run.writ");
    try (Writ writ = shop.builder(Store.inMemory()).build()) {
      shop.order(writ, Shop.id(1, 4)).export(file);
      String waiting = Files.readString(file);
      shop.finish(writ, Shop.id(1, 4)).export(file);
      return List.of(waiting, Files.readString(file));
    } finally {
      Site.delete(site.home());
    }
  }

  /** Renumbers and rehashes the lines, up to the first that is no JSON object. */
  static byte[] reseal(byte[] envelope) {
    List<String> lines =
        new ArrayList<>(new String(envelope, StandardCharsets.UTF_8).lines().toList());
    try {
      JsonObject header = Json.parse(lines.isEmpty() ? "" : lines.get(0)).asObject();
      String head = header.get("tenant").asText() + ":" + header.get("run").asText();
      for (int i = 1; i < lines.size(); i++) {
        JsonObject line = Json.parse(lines.get(i)).asObject();
        if (line.find("head").isPresent()) {
          line = line.with("events", i - 1).with("head", head);
        } else {
          line = line.with("seq", i).with("hash", null);
          head = Json.from(List.of(head, line)).digest();
          line = line.with("hash", head);
        }
        lines.set(i, line.toString());
      }
    } catch (WritException e) {
      // The reader is to refuse that line.
    }
    return String.join("\n", lines).getBytes(StandardCharsets.UTF_8);
  }

  /** All that the commands {@code verify}, {@code replay} and {@code compare} do with one. */
  static void examine(Envelope envelope, Component tools) {
    Run run = envelope.run();
    List<Runnable> uses =
        List.of(
            run::caveats,
            run::steps,
            run::effects,
            run::waits,
            run::artifacts,
            run::spent,
            run::verifications,
            run::audit,
            () -> envelope.compare(run),
            () -> envelope.replay(tools));
    for (Runnable use : uses) {
      try {
        use.run();
      } catch (WritException e) {
        // It has a code, which is all that is promised of a forgery.
      }
    }
  }

  /** A Word file with this as its main part. */
  static byte[] docx(byte[] document) throws IOException {
    String types =
        """
        <Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
        <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
        <Default Extension="xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>""";
    String relations =
        """
        <Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" Target="word/document.xml"
        Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>""";
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(file)) {
      zip.putNextEntry(new ZipEntry("[Content_Types].xml"));
      zip.write(types.getBytes(StandardCharsets.UTF_8));
      zip.putNextEntry(new ZipEntry("_rels/.rels"));
      zip.write(relations.getBytes(StandardCharsets.UTF_8));
      zip.putNextEntry(new ZipEntry("word/document.xml"));
      zip.write(document);
    }
    return file.toByteArray();
  }
}
