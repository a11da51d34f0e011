package dev.writ.core.crypt;

import dev.writ.admin.Sealer;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A store's data keys, one for each generation. Generation 0 stands for no encryption. Immutable.
 *
 * <p>Events and artifacts are accepted from the oldest generation to the current one, which differ
 * only while a change of key is unfinished. Retired keys stay, under the store's current key, so
 * that data beside the store is never orphaned by a rotation.
 */
final class Keys implements Sealer {
  static final Keys NONE = new Keys(0, new byte[0]);

  private static final Pattern MARK = Pattern.compile("enc1:([1-9][0-9]{0,8}):");
  private static final Pattern KEYS = Pattern.compile("([0-9]{1,9}):([A-Za-z0-9+/=]+)");

  private final int oldest;
  private final byte[] material;

  private Keys(int oldest, byte[] material) {
    this.oldest = oldest;
    this.material = material;
  }

  /** Empty if the key is wrong, or the keyring was changed. */
  static Optional<Keys> unlock(Keyring keyring, byte[] key) {
    int oldest = oldestOf(keyring);
    return decode(parse(keyring).group(2))
        .flatMap(envelope -> Header.open(key, bound(keyring.mark(), oldest), envelope))
        .map(material -> new Keys(oldest, material));
  }

  Keyring lock(byte[] key) {
    byte[] envelope = Header.fresh(current()).seal(key, bound(mark(), oldest), material);
    return new Keyring(mark(), oldest + ":" + Base64.getEncoder().encodeToString(envelope));
  }

  private static byte[] bound(String mark, int oldest) {
    return Primitives.label("keyring", mark, String.valueOf(oldest));
  }

  static int oldestOf(Keyring keyring) {
    return Integer.parseInt(parse(keyring).group(1));
  }

  private static Matcher parse(Keyring keyring) {
    Matcher form = KEYS.matcher(keyring.keys());
    if (keyring.mark().matches("enc([2-9]|[1-9][0-9]+):.*")) {
      throw new WritException(
          ErrorCode.STORE_TOO_NEW, "A later version of Writ encrypted the store. Upgrade Writ.");
    } else if (!form.matches() || !MARK.matcher(keyring.mark()).matches()) {
      throw new WritException(
          ErrorCode.STORE_CORRUPT,
          "The store's keyring is damaged. Restore the store from a backup.");
    }
    return form;
  }

  static Optional<byte[]> decode(String base64) {
    try {
      return Optional.of(Base64.getDecoder().decode(base64));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** The generation that a body or a mark claims. */
  static int generationOf(String text) {
    Matcher mark = MARK.matcher(text);
    return mark.lookingAt() ? Integer.parseInt(mark.group(1)) : 0;
  }

  String mark() {
    return mark(current());
  }

  private static String mark(int generation) {
    return "enc1:" + generation + ":";
  }

  /** Refuses to go on with keys that a rotation has replaced. */
  void checkCurrent(Journal raw) {
    if (raw.keyring().map(Keyring::mark).filter(mark()::equals).isEmpty()) {
      throw new WritException(
          ErrorCode.STORE_KEY,
          "The store's key has been rotated. Open the store again with its current key.");
    }
  }

  int current() {
    return material.length / Primitives.KEY_BYTES;
  }

  int oldest() {
    return oldest;
  }

  boolean accepts(int generation) {
    return generation >= oldest && generation <= current();
  }

  Keys withNewGeneration() {
    byte[] more = Primitives.random(material.length + Primitives.KEY_BYTES);
    System.arraycopy(material, 0, more, 0, material.length);
    return new Keys(oldest, more);
  }

  Keys withOthersRetired() {
    return new Keys(current(), material);
  }

  /**
   * A fingerprint as that generation stores it: each generation's is the HMAC of the one before. So
   * a change of key needs no events, which a purged run's reservations no longer have, and a
   * retired key is of no use for testing guesses.
   *
   * @param fingerprint in the clear, or as an earlier generation stored it
   */
  String hmac(int generation, Tenant tenant, String fingerprint) {
    String value = fingerprint;
    for (int next = generationOf(fingerprint) + 1; next <= generation; next++) {
      value = mark(next) + HexFormat.of().formatHex(derive(next, "index", tenant.name(), value));
    }
    return value;
  }

  /** A tenant's key for one purpose. */
  byte[] keyFor(int generation, Tenant tenant, String purpose) {
    return derive(generation, purpose, tenant.name());
  }

  private byte[] derive(int generation, String... purpose) {
    int end = generation * Primitives.KEY_BYTES;
    return Primitives.derive(
        Arrays.copyOfRange(material, end - Primitives.KEY_BYTES, end), Primitives.label(purpose));
  }

  @Override
  public byte[] seal(String place, byte[] value) {
    return Header.fresh(current())
        .seal(derive(current(), "beside"), Primitives.label(place), value);
  }

  @Override
  public byte[] open(String place, byte[] sealed) {
    return Header.of(sealed)
        .map(Header::generation)
        .filter(generation -> generation >= 1 && generation <= current())
        .map(generation -> derive(generation, "beside"))
        .flatMap(key -> Header.open(key, Primitives.label(place), sealed))
        .orElseThrow(() -> forged("The value at " + place));
  }

  @Override
  public String nameOf(String text) {
    return HexFormat.of().formatHex(derive(current(), "names beside", text));
  }

  static WritException forged(String what) {
    return new WritException(
        ErrorCode.STORE_CORRUPT,
        what
            + " is not what was encrypted there: it was changed, moved or replaced. Restore it from a backup.");
  }
}
