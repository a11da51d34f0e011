package dev.writ.packs;

import dev.writ.error.ErrorCode;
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
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The file {@code pack.sig}: JSON Lines, each a signature of the pack's statement. */
final class Signatures {
  static final String FILE = "pack.sig";

  private static final JsonValue TYPE = new JsonString("ed25519/1");
  private static final JsonValue SIGSTORE = new JsonString("sigstore/1");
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
    return add(
        folder,
        pack -> {
          byte[] signature = Ed25519.sign(privateKey, signedBytes(pack));
          return Json.object()
              .with("type", TYPE)
              .with("signature", Base64.getEncoder().encodeToString(signature));
        });
  }

  static Pack attach(Path folder, String bundle) {
    return add(
        folder,
        pack -> Json.object().with("type", SIGSTORE).with("bundle", bundleFor(pack, bundle)));
  }

  /** Catches the usual slip, a pack that was edited after its statement was written. */
  private static JsonObject bundleFor(Pack pack, String text) {
    JsonObject bundle;
    String signed;
    try {
      bundle = Json.parse(text).asObject();
      JsonObject digest = bundle.get("messageSignature").asObject().get("messageDigest").asObject();
      signed =
          "sha256:"
              + HexFormat.of().formatHex(Base64.getDecoder().decode(digest.get("digest").asText()));
    } catch (WritException | IllegalArgumentException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The bundle is not one that 'cosign sign-blob --bundle' writes in Sigstore's format. "
              + e.getMessage(),
          e);
    }
    if (!signed.equals(Json.parse(pack.statement()).digest())) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The bundle signs other bytes than the pack's statement. Write the statement again, and sign that file.");
    }
    return bundle;
  }

  static List<JsonObject> bundles(Pack pack) {
    return current(pack)
        .filter(line -> SIGSTORE.equals(line.members().get("type")))
        .map(line -> line.members().get("bundle"))
        .filter(JsonObject.class::isInstance)
        .map(JsonObject.class::cast)
        .toList();
  }

  private static Pack add(Path folder, Function<Pack, JsonObject> signer) {
    return signing(
        folder,
        pack -> {
          JsonObject line = signer.apply(pack).with("digest", pack.digest());
          String text =
              Stream.concat(current(pack), Stream.of(line))
                  .distinct()
                  .map(each -> each + "\n")
                  .collect(Collectors.joining());
          parse(text); // Refuses one line too many.
          AtomicFile.replace(
              folder.resolve(FILE), out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
          return open(folder);
        });
  }

  static String statement(Path folder) {
    return signing(folder, Pack::statement);
  }

  private interface Work<T> {
    T on(Pack pack) throws IOException;
  }

  private static <T> T signing(Path folder, Work<T> work) {
    try {
      return work.on(open(folder));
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
              signedBytes(pack), Base64.getDecoder().decode(line.get("signature").asText()));
    } catch (IllegalArgumentException | WritException malformed) {
      return false;
    }
  }

  private static byte[] signedBytes(Pack pack) {
    return pack.statement().getBytes(StandardCharsets.UTF_8);
  }
}
