package dev.writ.http;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Secret;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A symmetric key of Standard Webhooks. */
final class WebhookKey {
  private static final String PREFIX = "whsec_";
  private static final String ALGORITHM = "HmacSHA256";
  private static final int MIN_BYTES = 24;
  private static final int MAX_BYTES = 64;

  private final byte[] bytes;

  private WebhookKey(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Reads a secret's value. The error names the reference, and nothing of the value. */
  static WebhookKey parse(Secret reference, String value) {
    String text = value.strip();
    byte[] bytes;
    try {
      bytes =
          Base64.getDecoder()
              .decode(text.startsWith(PREFIX) ? text.substring(PREFIX.length()) : "");
    } catch (IllegalArgumentException e) {
      bytes = new byte[0];
    }
    if (bytes.length < MIN_BYTES || bytes.length > MAX_BYTES) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The secret %s must be %s followed by %s to %s random bytes in Base64, such as 'openssl rand -base64 32' prints."
              .formatted(reference, PREFIX, MIN_BYTES, MAX_BYTES));
    }
    return new WebhookKey(bytes);
  }

  /** One entry of the header {@code webhook-signature}. The id must hold no full stop. */
  String sign(String id, long epochSecond, String body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(bytes, ALGORITHM));
      byte[] signature =
          mac.doFinal((id + "." + epochSecond + "." + body).getBytes(StandardCharsets.UTF_8));
      return "v1," + Base64.getEncoder().encodeToString(signature);
    } catch (GeneralSecurityException e) {
      throw new WritException(ErrorCode.INTERNAL, "This JVM has no " + ALGORITHM + ".", e);
    }
  }
}
