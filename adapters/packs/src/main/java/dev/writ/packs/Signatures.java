package dev.writ.packs;

import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.spi.AtomicFile;
import dev.writ.spi.Ed25519;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The file {@code pack.sig}: JSON Lines, each a signature of the pack's statement. */
final class Signatures {
  static final String FILE = "pack.sig";

  private static final JsonValue TYPE = new JsonString("ed25519/1");
  private static final int MAX_LINES = 32;

  private Signatures() {}

  static List<JsonObject> parse(String text) {
    List<String> lines = text.lines().filter(line -> !line.isBlank()).toList();
    if (lines.size() > MAX_LINES) {
      throw Contents.invalid("Its " + FILE + " has more than " + MAX_LINES + " lines.");
    }
    try {
      return lines.stream().map(line -> Json.parse(line).asObject()).toList();
    } catch (WritException e) {
      throw Contents.invalid(
          "Its " + FILE + " does not have a JSON object on each line. " + e.getMessage());
    }
  }

  static Pack sign(Path folder, String privateKey) {
    try {
      PackValue pack = open(folder);
      byte[] signature = Ed25519.sign(privateKey, statement(pack));
      JsonObject line =
          Json.object()
              .with("type", TYPE)
              .with("digest", pack.digest())
              .with("signature", Base64.getEncoder().encodeToString(signature));
      String text =
          Stream.concat(current(pack), Stream.of(line))
              .distinct()
              .map(each -> each + "\n")
              .collect(Collectors.joining());
      parse(text); // Refuses one line too many.
      AtomicFile.replace(
          folder.resolve(FILE), out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
      return open(folder);
    } catch (IOException e) {
      throw new WritException(
          Packs.UNAVAILABLE, "The pack in " + folder + " cannot be signed: " + e + ".", e);
    } catch (WritException e) {
      throw new WritException(
          e.code(), "The pack in " + folder + " cannot be signed. " + e.getMessage(), e);
    }
  }

  private static PackValue open(Path folder) throws IOException {
    return PackValue.open(
        folder,
        Contents.of(folder),
        Json.object().with("path", folder.toString()),
        Limits.defaults());
  }

  static PackVerifier verifier(String publicKeys) {
    BiPredicate<byte[], byte[]> trusted = Ed25519.verifier(publicKeys);
    return pack -> {
      if (current(pack).noneMatch(line -> signs(trusted, line, pack))) {
        throw new WritException(
            Packs.UNTRUSTED,
            pack.signatures().isEmpty()
                ? "It is not signed."
                : current(pack).findAny().isEmpty()
                    ? "It has changed since it was signed."
                    : "None of its signatures is by a trusted key.");
      }
    };
  }

  private static Stream<JsonObject> current(Pack pack) {
    return pack.signatures().stream()
        .filter(line -> Json.from(pack.digest()).equals(line.members().get("digest")));
  }

  private static boolean signs(BiPredicate<byte[], byte[]> trusted, JsonObject line, Pack pack) {
    try {
      return line.get("type").equals(TYPE)
          && trusted.test(
              statement(pack), Base64.getDecoder().decode(line.get("signature").asText()));
    } catch (IllegalArgumentException | WritException malformed) {
      return false;
    }
  }

  private static byte[] statement(Pack pack) {
    return pack.statement().getBytes(StandardCharsets.UTF_8);
  }
}
