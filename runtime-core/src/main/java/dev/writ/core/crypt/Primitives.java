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
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.IllegalBlockSizeException;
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
    return withJdk(
            () -> {
              Mac mac = Mac.getInstance("HmacSHA256");
              mac.init(new SecretKeySpec(key, "HmacSHA256"));
              return mac.doFinal(purpose);
            })
        .orElseThrow();
  }

  /** The caller never uses one key and counter twice. */
  static byte[] encrypt(byte[] key, long counter, byte[] bound, byte[] plain) {
    return gcm(Cipher.ENCRYPT_MODE, key, counter, bound, plain).orElseThrow();
  }

  /** Empty unless the key, the counter and the bound bytes are those that it was encrypted with. */
  static Optional<byte[]> decrypt(byte[] key, long counter, byte[] bound, byte[] sealed) {
    return sealed.length < TAG_BYTES
        ? Optional.empty()
        : gcm(Cipher.DECRYPT_MODE, key, counter, bound, sealed);
  }

  private static Optional<byte[]> gcm(int mode, byte[] key, long counter, byte[] bound, byte[] in) {
    byte[] nonce = ByteBuffer.allocate(12).putLong(4, counter).array();
    GCMParameterSpec settings = new GCMParameterSpec(8 * TAG_BYTES, nonce);
    return withJdk(
        () -> {
          Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
          cipher.init(mode, new SecretKeySpec(key, "AES"), settings);
          cipher.updateAAD(bound);
          return cipher.doFinal(in);
        });
  }

  /** RFC 3394, which is deterministic and authenticated. The result is 8 bytes longer. */
  static byte[] wrap(byte[] key, byte[] value) {
    return keyWrap(Cipher.ENCRYPT_MODE, key, value).orElseThrow();
  }

  static Optional<byte[]> unwrap(byte[] key, byte[] wrapped) {
    return keyWrap(Cipher.DECRYPT_MODE, key, wrapped);
  }

  private static Optional<byte[]> keyWrap(int mode, byte[] key, byte[] in) {
    return withJdk(
        () -> {
          Cipher cipher = Cipher.getInstance("AES/KW/NoPadding");
          cipher.init(mode, new SecretKeySpec(key, "AES"));
          return cipher.doFinal(in);
        });
  }

  private interface Operation {
    byte[] run() throws GeneralSecurityException;
  }

  /** Empty if the operation decrypts, and finds that its input is not authentic. */
  private static Optional<byte[]> withJdk(Operation operation) {
    try {
      return Optional.of(operation.run());
    } catch (IllegalBlockSizeException | BadPaddingException e) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new WritException(
          ErrorCode.STORE_FAILED, "This JDK lacks a cipher that encryption needs: " + e, e);
    }
  }
}
