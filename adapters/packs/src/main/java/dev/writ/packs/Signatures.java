package dev.writ.packs;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.spi.AtomicFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The file {@code pack.sig}: JSON Lines, each a signature of the pack's statement. */
final class Signatures {
  static final String FILE = "pack.sig";

  private static final String ALGORITHM = "Ed25519";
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
      Signature signer = Signature.getInstance(ALGORITHM);
      signer.initSign(privateKey(privateKey));
      signer.update(pack.statement().getBytes(StandardCharsets.UTF_8));
      JsonObject line =
          Json.object()
              .with("type", TYPE)
              .with("digest", pack.digest())
              .with("signature", Base64.getEncoder().encodeToString(signer.sign()));
      String text =
          Stream.concat(current(pack), Stream.of(line))
              .distinct()
              .map(each -> each + "\n")
              .collect(Collectors.joining());
      parse(text); // Refuses one line too many.
      AtomicFile.replace(
          folder.resolve(FILE), out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
      return open(folder);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      // No cause is kept, since it could quote the key.
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Expected one Ed25519 key in a PEM block 'PRIVATE KEY', with no password.");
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
    List<PublicKey> keys = new ArrayList<>();
    try {
      for (byte[] encoded : blocks(publicKeys, "PUBLIC KEY")) {
        keys.add(KeyFactory.getInstance(ALGORITHM).generatePublic(new X509EncodedKeySpec(encoded)));
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "A key in the trust list is not an Ed25519 key.", e);
    }
    if (keys.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "The trust list has no PEM block 'PUBLIC KEY'.");
    }
    return pack -> {
      if (current(pack).noneMatch(line -> keys.stream().anyMatch(key -> signs(key, line, pack)))) {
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

  private static boolean signs(PublicKey key, JsonObject line, Pack pack) {
    try {
      Signature check = Signature.getInstance(ALGORITHM);
      check.initVerify(key);
      check.update(pack.statement().getBytes(StandardCharsets.UTF_8));
      return line.get("type").equals(TYPE)
          && check.verify(Base64.getDecoder().decode(line.get("signature").asText()));
    } catch (GeneralSecurityException | IllegalArgumentException | WritException e) {
      return false;
    }
  }

  private static PrivateKey privateKey(String pem) throws GeneralSecurityException {
    List<byte[]> blocks = blocks(pem, "PRIVATE KEY");
    if (blocks.size() != 1) {
      throw new GeneralSecurityException();
    }
    return KeyFactory.getInstance(ALGORITHM)
        .generatePrivate(new PKCS8EncodedKeySpec(blocks.get(0)));
  }

  /** A block with anything but Base64 in it fails, so a key cannot be half commented out. */
  private static List<byte[]> blocks(String pem, String label) {
    return Pattern.compile("-----BEGIN %s-----([^-]*)-----END %s-----".formatted(label, label))
        .matcher(pem)
        .results()
        .map(block -> Base64.getDecoder().decode(block.group(1).replaceAll("\\s", "")))
        .toList();
  }
}
