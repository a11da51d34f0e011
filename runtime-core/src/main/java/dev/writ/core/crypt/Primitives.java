package dev.writ.core.crypt;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The JDK's AES-256-GCM, AES key wrap and HMAC-SHA-256, without their checked exceptions. */
final class Primitives {
  static final int KEY_BYTES = 32;
  static final int TAG_BYTES = 16;

  private static final SecureRandom RANDOM = new SecureRandom();

  private Primitives() {}

  static byte[] random(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  /** Texts in a form that no other texts share. */
  static byte[] label(String... parts) {
    return Json.from(List.of(parts)).toString().getBytes(StandardCharsets.UTF_8);
  }

  static byte[] derive(byte[] key, byte[] purpose) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac.doFinal(purpose);
    } catch (GeneralSecurityException e) {
      throw missing(e);
    }
  }

  /** The caller never uses one key and counter twice. */
  static byte[] encrypt(byte[] key, long counter, byte[] bound, byte[] plain) {
    try {
      return gcm(Cipher.ENCRYPT_MODE, key, counter, bound).doFinal(plain);
    } catch (GeneralSecurityException e) {
      throw missing(e);
    }
  }

  /** Empty unless the key, the counter and the bound bytes are those that it was encrypted with. */
  static Optional<byte[]> decrypt(byte[] key, long counter, byte[] bound, byte[] sealed) {
    try {
      return sealed.length < TAG_BYTES
          ? Optional.empty()
          : Optional.of(gcm(Cipher.DECRYPT_MODE, key, counter, bound).doFinal(sealed));
    } catch (AEADBadTagException e) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw missing(e);
    }
  }

  private static Cipher gcm(int mode, byte[] key, long counter, byte[] bound)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    byte[] nonce = ByteBuffer.allocate(12).putLong(4, counter).array();
    cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(8 * TAG_BYTES, nonce));
    cipher.updateAAD(bound);
    return cipher;
  }

  /** RFC 3394, which is deterministic and authenticated. The result is 8 bytes longer. */
  static byte[] wrap(byte[] key, byte[] value) {
    try {
      return keyWrap(Cipher.ENCRYPT_MODE, key).doFinal(value);
    } catch (GeneralSecurityException e) {
      throw missing(e);
    }
  }

  static Optional<byte[]> unwrap(byte[] key, byte[] wrapped) {
    try {
      return Optional.of(keyWrap(Cipher.DECRYPT_MODE, key).doFinal(wrapped));
    } catch (javax.crypto.IllegalBlockSizeException | javax.crypto.BadPaddingException e) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw missing(e);
    }
  }

  private static Cipher keyWrap(int mode, byte[] key) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/KW/NoPadding");
    cipher.init(mode, new SecretKeySpec(key, "AES"));
    return cipher;
  }

  private static WritException missing(GeneralSecurityException e) {
    return new WritException(
        ErrorCode.STORE_FAILED, "This JDK lacks a cipher that encryption needs: " + e, e);
  }
}
