package dev.writ.sigstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.HexFormat;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * A certificate authority and two logs with keys of their own, which sign as Sigstore's servers do.
 */
final class LocalSigstore {
  private static final Instant SIGNED = Instant.parse("2024-01-01T12:00:00Z");
  private static final X500Name AUTHORITY = new X500Name("CN=test");
  private static final ASN1ObjectIdentifier ISSUER =
      new ASN1ObjectIdentifier("1.3.6.1.4.1.57264.1.1");
  private static final ASN1ObjectIdentifier STAMPS =
      new ASN1ObjectIdentifier("1.3.6.1.4.1.11129.2.4.2");

  private final KeyPair authority = keys();
  private final KeyPair certificateLog = keys();
  private final KeyPair signatureLog = keys();

  LocalSigstore() throws GeneralSecurityException {}

  Path trustRoot(Path file) throws Exception {
    byte[] root =
        issue(
                certificate(AUTHORITY, authority)
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(true)))
            .getEncoded();
    return Files.writeString(
        file,
        """
        {"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1", "tlogs": [%s], "ctlogs": [%s],
         "certificateAuthorities": [{"subject": {"organization": "test", "commonName": "test"}, "uri": "https://ca.example.com",
           "certChain": {"certificates": [{"rawBytes": "%s"}]}, "validFor": {"start": "2020-01-01T00:00:00Z"}}]}
        """
            .formatted(log(signatureLog), log(certificateLog), base64(root)));
  }

  private static String log(KeyPair keys) throws Exception {
    return """
        {"baseUrl": "https://log.example.com", "hashAlgorithm": "SHA2_256", "logId": {"keyId": "%s"},
         "publicKey": {"rawBytes": "%s", "keyDetails": "PKIX_ECDSA_P256_SHA_256", "validFor": {"start": "2020-01-01T00:00:00Z"}}}
        """
        .formatted(base64(id(keys)), base64(keys.getPublic().getEncoded()));
  }

  /** The bundle that {@code cosign sign-blob} would write. */
  String bundle(String text, String mail, String issuer) throws Exception {
    KeyPair signer = keys();
    X509v3CertificateBuilder leaf =
        certificate(new X500Name("CN=signer"), signer)
            .addExtension(
                Extension.subjectAlternativeName,
                true,
                new GeneralNames(new GeneralName(GeneralName.rfc822Name, mail)))
            .addExtension(ISSUER, false, issuer.getBytes(UTF_8));
    byte[] stamps = stamps(issue(leaf).toASN1Structure().getTBSCertificate().getEncoded());
    byte[] certificate =
        issue(leaf.addExtension(STAMPS, false, new DEROctetString(stamps))).getEncoded();
    String pem =
        "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
            .formatted(Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificate));
    byte[] digest = sha256(text.getBytes(UTF_8));
    String signature = base64(sign(signer, text.getBytes(UTF_8)));
    String body =
        Json.parse(
                """
        {"apiVersion": "0.0.1", "kind": "hashedrekord", "spec": {"data": {"hash": {"algorithm": "sha256", "value": "%s"}},
         "signature": {"content": "%s", "publicKey": {"content": "%s"}}}}
        """
                    .formatted(
                        HexFormat.of().formatHex(digest), signature, base64(pem.getBytes(UTF_8))))
            .toString();
    return """
        {"mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
         "verificationMaterial": {"certificate": {"rawBytes": "%s"}, "tlogEntries": [%s]},
         "messageSignature": {"messageDigest": {"algorithm": "SHA2_256", "digest": "%s"}, "signature": "%s"}}
        """
        .formatted(base64(certificate), entry(body), base64(digest), signature);
  }

  /** The only entry of a log, whose root is therefore the hash of that leaf. */
  private String entry(String body) throws Exception {
    String encoded = base64(body.getBytes(UTF_8));
    JsonObject promise =
        Json.object()
            .with("body", encoded)
            .with("integratedTime", SIGNED.getEpochSecond())
            .with("logID", HexFormat.of().formatHex(id(signatureLog)))
            .with("logIndex", 0);
    String root = base64(sha256(("\0" + body).getBytes(UTF_8)));
    String note = "log.example.com - 1\n1\n" + root + "\n";
    byte[] signature = sign(signatureLog, note.getBytes(UTF_8));
    byte[] hinted =
        ByteBuffer.allocate(4 + signature.length)
            .put(id(signatureLog), 0, 4)
            .put(signature)
            .array();
    return """
        {"logIndex": "0", "logId": {"keyId": "%s"}, "kindVersion": {"kind": "hashedrekord", "version": "0.0.1"},
         "integratedTime": "%d", "inclusionPromise": {"signedEntryTimestamp": "%s"}, "canonicalizedBody": "%s",
         "inclusionProof": {"logIndex": "0", "rootHash": "%s", "treeSize": "1", "checkpoint": {"envelope": %s}}}
        """
        .formatted(
            base64(id(signatureLog)),
            SIGNED.getEpochSecond(),
            base64(sign(signatureLog, promise.toString().getBytes(UTF_8))),
            encoded,
            root,
            Json.from(note + "\n— log.example.com " + base64(hinted) + "\n"));
  }

  /** A list of one signed certificate timestamp, as in RFC 6962, sections 3.2 and 3.3. */
  private byte[] stamps(byte[] unsigned) throws Exception {
    ByteBuffer signed = ByteBuffer.allocate(49 + unsigned.length);
    signed
        .putShort((short) 0)
        .putLong(SIGNED.toEpochMilli())
        .putShort((short) 1)
        .put(id(authority));
    signed.put((byte) 0).putShort((short) unsigned.length).put(unsigned).putShort((short) 0);
    byte[] signature = sign(certificateLog, signed.array());
    int length = 47 + signature.length;
    ByteBuffer list =
        ByteBuffer.allocate(4 + length).putShort((short) (2 + length)).putShort((short) length);
    list.put((byte) 0).put(id(certificateLog)).putLong(SIGNED.toEpochMilli()).putShort((short) 0);
    return list.put((byte) 4)
        .put((byte) 3)
        .putShort((short) signature.length)
        .put(signature)
        .array();
  }

  private static X509v3CertificateBuilder certificate(X500Name subject, KeyPair keys) {
    return new JcaX509v3CertificateBuilder(
        AUTHORITY,
        BigInteger.ONE,
        Date.from(SIGNED.minusSeconds(60)),
        Date.from(SIGNED.plusSeconds(600)),
        subject,
        keys.getPublic());
  }

  private X509CertificateHolder issue(X509v3CertificateBuilder certificate) throws Exception {
    return certificate.build(
        new JcaContentSignerBuilder("SHA256withECDSA").build(authority.getPrivate()));
  }

  private static KeyPair keys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    return generator.generateKeyPair();
  }

  private static byte[] sign(KeyPair keys, byte[] content) throws GeneralSecurityException {
    Signature signature = Signature.getInstance("SHA256withECDSA");
    signature.initSign(keys.getPrivate());
    signature.update(content);
    return signature.sign();
  }

  private static byte[] id(KeyPair keys) throws GeneralSecurityException {
    return sha256(keys.getPublic().getEncoded());
  }

  private static byte[] sha256(byte[] content) throws GeneralSecurityException {
    return MessageDigest.getInstance("SHA-256").digest(content);
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
