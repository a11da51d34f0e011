package dev.writ.core.secret;

import java.util.Arrays;

/** One way to read the text so far: the prefix that it ends with, and where its bytes were read. */
final class Candidate {
  /** Two line ends of Windows. A bound keeps a stream from being held back for ever. */
  private static final int MAX_SKIPS = 4;

  private Prefix prefix;
  private long position;
  private int skips;

  /** The last {@code prefix.length()} of the first {@code size} are the offsets of its bytes. */
  private long[] offsets = new long[0];

  private int size;

  Candidate(Prefix root, long position) {
    this.prefix = root;
    this.position = position;
  }

  /** The offset of the next character that it reads. */
  long position() {
    return position;
  }

  /** The offset before which it can match nothing. */
  long start() {
    return prefix.length() == 0 ? position : offsets[size - prefix.length()];
  }

  boolean hasMatch() {
    return skips == 0 && prefix.matched() > 0;
  }

  long matchStart() {
    return offsets[size - prefix.matched()];
  }

  /** Whether it will find all that the other does, and mask no less of it. */
  boolean covers(Candidate other) {
    int shared = other.prefix.length();
    return position == other.position
        && skips == other.skips
        && prefix.endsWith(other.prefix)
        && (shared == 0 || offsets[size - shared] <= other.start());
  }

  boolean canTake(Decoding decoding) {
    return decoding.bytes().length > 0 || (prefix.length() > 0 && skips < MAX_SKIPS);
  }

  Prefix after(Decoding decoding) {
    Prefix next = prefix;
    for (byte one : decoding.bytes()) {
      next = next.after(one);
    }
    return next;
  }

  void take(Decoding decoding) {
    int count = decoding.bytes().length;
    Prefix next = after(decoding);
    if (next.length() > 0) {
      if (size + count > offsets.length) {
        int kept = prefix.length();
        offsets = Arrays.copyOfRange(offsets, size - kept, size + kept + count + 16);
        size = kept;
      }
      Arrays.fill(offsets, size, size + count, position);
      size += count;
    }
    prefix = next;
    position += decoding.width();
    skips = count == 0 ? skips + 1 : 0;
  }

  /** Another candidate that takes this decoding. It copies only the offsets that it still needs. */
  Candidate branch(Decoding decoding) {
    int count = decoding.bytes().length;
    Candidate other = new Candidate(after(decoding), position + decoding.width());
    int kept = Math.max(0, other.prefix.length() - count);
    other.size = kept + count;
    other.offsets = Arrays.copyOfRange(offsets, size - kept, size + count);
    Arrays.fill(other.offsets, kept, other.size, position);
    other.skips = count == 0 ? skips + 1 : 0;
    return other;
  }
}
