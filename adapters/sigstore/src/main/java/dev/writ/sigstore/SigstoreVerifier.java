package dev.writ.sigstore;

import static java.util.Objects.requireNonNullElse;

import dev.sigstore.KeylessVerificationException;
import dev.sigstore.KeylessVerifier;
import dev.sigstore.VerificationOptions;
import dev.sigstore.VerificationOptions.CertificateMatcher;
import dev.sigstore.bundle.Bundle;
import dev.sigstore.bundle.BundleParseException;
import dev.sigstore.strings.StringMatcher;
import dev.sigstore.trustroot.SigstoreConfigurationException;
import dev.sigstore.trustroot.SigstoreTrustedRoot;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.packs.Pack;
import dev.writ.packs.PackVerifier;
import dev.writ.packs.Packs;
import dev.writ.spi.TextFile;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Accepts only a pack that has a keyless Sigstore signature by a named identity. It checks the
 * certificate, its transparency log and the signature's log entry against a trust root that the
 * host gives, and makes no request. Immutable.
 *
 * <p>The lock file records the signer, and a locked reading refuses another, even a trusted one. A
 * reader without this verifier leaves that record as it is, until the pack changes. This fetches
 * the trust root of the public servers: {@code cosign trusted-root create --with-default-services
 * --out trusted_root.json}. Fetch it again when Sigstore changes its keys.
 */
public final class SigstoreVerifier implements PackVerifier {
  private static final int MAX_ROOT_BYTES = 1 << 20;

  private record Signer(String identity, String issuer) {
    VerificationOptions options() {
      return VerificationOptions.builder()
          .addCertificateMatchers(
              CertificateMatcher.fulcio()
                  .subjectAlternativeName(StringMatcher.string(identity))
                  .issuer(StringMatcher.string(issuer))
                  .build())
          .build();
    }
  }

  private final KeylessVerifier sigstore;
  private final List<Signer> signers;

  private SigstoreVerifier(KeylessVerifier sigstore, List<Signer> signers) {
    this.sigstore = sigstore;
    this.signers = signers;
  }

  /**
   * A verifier that accepts one signer. Both names must match whole.
   *
   * @param trustRoot Sigstore's {@code trusted_root.json}, which is read now
   * @param identity the certificate's subject: a mail address, or the URL of a workflow with its
   *     ref
   * @param issuer the URL of the OpenID provider that vouched for the identity
   * @throws WritException {@code invalid_input} for a blank name, or a file that is no trust root
   */
  public static SigstoreVerifier of(Path trustRoot, String identity, String issuer) {
    byte[] json =
        TextFile.read(trustRoot, MAX_ROOT_BYTES, ErrorCode.INVALID_INPUT)
            .getBytes(StandardCharsets.UTF_8);
    KeylessVerifier sigstore;
    try {
      SigstoreTrustedRoot root = SigstoreTrustedRoot.from(new ByteArrayInputStream(json));
      if (root.getCAs().isEmpty() || root.getTLogs().isEmpty()) {
        throw new IllegalArgumentException(
            "It needs a certificate authority and a transparency log.");
      }
      sigstore = KeylessVerifier.builder().trustedRootProvider(() -> root).build();
    } catch (SigstoreConfigurationException | GeneralSecurityException | RuntimeException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          trustRoot + " is not a Sigstore trusted_root.json. " + e.getMessage(),
          e);
    }
    return new SigstoreVerifier(sigstore, List.of()).or(identity, issuer);
  }

  /** A copy that accepts this signer too. Any of them may sign any pack. */
  public SigstoreVerifier or(String identity, String issuer) {
    if (Stream.of(identity, issuer)
        .anyMatch(name -> name.isEmpty() || !name.equals(name.strip()))) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "A signer needs an identity and an issuer, with no space around either.");
    }
    return new SigstoreVerifier(
        sigstore,
        Stream.concat(signers.stream(), Stream.of(new Signer(identity, issuer))).toList());
  }

  @Override
  public void verify(Pack pack) {
    verifiedSigner(pack);
  }

  /** The {@code identity} and {@code issuer} of the first of its signers who signed the pack. */
  @Override
  public Optional<JsonObject> verifiedSigner(Pack pack) {
    List<JsonObject> bundles = pack.bundles();
    if (bundles.isEmpty()) {
      throw new WritException(
          Packs.UNTRUSTED, "It has no Sigstore signature, or has changed since it was signed.");
    }
    return Optional.of(signerOf(pack.statement().getBytes(StandardCharsets.UTF_8), bundles));
  }

  JsonObject signerOf(byte[] content, List<JsonObject> bundles) {
    Set<String> faults = new LinkedHashSet<>();
    for (Signer signer : signers) {
      for (JsonObject bundle : bundles) {
        try {
          sigstore.verify(
              MessageDigest.getInstance("SHA-256").digest(content),
              Bundle.from(new StringReader(bundle.toString())),
              signer.options());
          return Json.object().with("identity", signer.identity()).with("issuer", signer.issuer());
        } catch (KeylessVerificationException
            | BundleParseException
            | GeneralSecurityException
            | RuntimeException e) {
          // The library throws unchecked exceptions for some malformed bundles, and another may be
          // valid.
          faults.add(requireNonNullElse(e.getMessage(), "The bundle is malformed"));
        }
      }
    }
    throw new WritException(
        Packs.UNTRUSTED,
        "None of its Sigstore signatures is valid and by a trusted signer: "
            + String.join("; ", faults));
  }
}
