package dev.writ.spi;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/** Reads X.509 certificates for TLS. No message repeats the file, which may hold a key too. */
public final class Certificates {
  private static final int MAX_BYTES = 1 << 24;

  /** The JDK refuses a file with other blocks, or with indented lines. */
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN (?:(?:X509 )?CERTIFICATE|PKCS7)-----([^-]*)");

  private Certificates() {}

  /**
   * The one or more certificates in a file, in its order. It is PEM text, or the binary DER that
   * Windows exports.
   *
   * @throws WritException {@code invalid_input}, {@code not_found} or {@code limit_exceeded}
   */
  public static List<Certificate> read(Path file) {
    List<Certificate> found = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (byte[] block : blocks(file)) {
        if (!found.addAll(factory.generateCertificates(new ByteArrayInputStream(block)))) {
          throw refused(file);
        }
      }
    } catch (CertificateException | IllegalArgumentException e) {
      throw refused(file);
    }
    if (found.isEmpty()) {
      throw refused(file);
    }
    return List.copyOf(found);
  }

  private static List<byte[]> blocks(Path file) {
    byte[] bytes = TextFile.bytes(file, MAX_BYTES, ErrorCode.INVALID_INPUT);
    // DER begins with the tag of a sequence and a length of several bytes, as no UTF-8 does.
    if (bytes.length > 1 && bytes[0] == 0x30 && (bytes[1] & 0xFC) == 0x80) {
      return List.of(bytes);
    }
    return BLOCK
        .matcher(TextFile.decode(file.toString(), bytes, ErrorCode.INVALID_INPUT))
        .results()
        .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
        .toList();
  }

  private static WritException refused(Path file) {
    return new WritException(
        ErrorCode.INVALID_INPUT,
        file + ": Expected whole certificates as PEM text, such as certbot's fullchain.pem.");
  }
}
