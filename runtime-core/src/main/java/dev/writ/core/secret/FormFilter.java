package dev.writ.core.secret;

import dev.writ.policy.Secret;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.stream.IntStream;

/**
 * Masks forms in text that comes in pieces. Not thread-safe.
 *
 * <p>Each character is read once. Where it has several {@linkplain Decoding decodings}, a {@link
 * Candidate} follows each. A candidate that another covers is dropped, so there is usually only
 * one. Matches that overlap get one mask. No match reaches into a mask that the text already has,
 * which is why masking twice changes nothing. Offsets count from the start of the whole text.
 */
final class FormFilter {
  private static final List<Decoding> BYTES =
      IntStream.range(0, 256).mapToObj(value -> Decoding.of(1, value)).toList();

  private record Match(long start, long end) {}

  private final Prefix root;
  private final boolean ofBytes;
  private final StringBuilder text = new StringBuilder();
  private final Matcher escape = Decoding.ESCAPE.matcher("");
  private final List<Candidate> candidates = new ArrayList<>();
  private final Queue<Match> matches = new PriorityQueue<>(Comparator.comparingLong(Match::start));

  /** The offset of the first character that {@link #text} still has. */
  private long dropped;

  /** The offset up to which the text, or a mask for it, has been returned. */
  private long returned;

  /** The least position of any candidate. */
  private long position;

  /** With {@code ofBytes}, each character of the text stands for one byte, as in Latin-1. */
  FormFilter(Prefix root, boolean ofBytes) {
    this.root = root;
    this.ofBytes = ofBytes;
    candidates.add(new Candidate(root, 0));
  }

  /** The masked text as far as it is certain, which is all of it after the last piece. */
  String add(String piece, boolean last) {
    text.append(piece);
    StringBuilder out = new StringBuilder();
    while (index(position) < text.length() && readNext(last)) {
      if (!matches.isEmpty()) {
        release(undecided(), out);
      }
    }
    release(last ? dropped + text.length() : undecided(), out);
    int spent = index(Math.min(returned, position));
    if (spent > text.length() / 2) {
      text.delete(0, spent);
      dropped += spent;
    }
    return out.toString();
  }

  /** The text that has been added and not returned. */
  String held() {
    return text.substring(index(returned));
  }

  private int index(long offset) {
    return (int) (offset - dropped);
  }

  /** Returns false if the next piece decides how to read on. */
  private boolean readNext(boolean last) {
    int at = index(position);
    char first = text.charAt(at);
    if (first == Secret.MASK.charAt(0)) {
      String rest = text.substring(at, Math.min(text.length(), at + Secret.MASK.length()));
      if (rest.equals(Secret.MASK)) {
        position += rest.length();
        candidates.clear();
        candidates.add(new Candidate(root, position));
        return true;
      } else if (!last && Secret.MASK.startsWith(rest)) {
        return false;
      }
    }
    if (Decoding.isAmbiguous(first)) {
      boolean escaped = escape.reset(text).region(at, text.length()).lookingAt();
      if (!last && escape.hitEnd()) {
        return false;
      }
      branch(Decoding.all(first, escaped, escape));
    } else if (first < 0x80 || ofBytes) {
      advance(BYTES.get(first));
    } else if (!last && Character.isHighSurrogate(first) && at + 1 == text.length()) {
      return false;
    } else {
      String letter = Character.toString(text.codePointAt(at));
      advance(new Decoding(letter.length(), letter.getBytes(StandardCharsets.UTF_8)));
    }
    merge();
    return true;
  }

  private void advance(Decoding decoding) {
    for (int i = 0; i < candidates.size(); i++) {
      Candidate candidate = candidates.get(i);
      if (candidate.position() == position) {
        candidate.take(decoding);
        noteMatch(candidate);
      }
    }
  }

  /**
   * A candidate itself takes the decoding that keeps the most, so that its branches copy little.
   */
  private void branch(List<Decoding> decodings) {
    for (int i = candidates.size() - 1; i >= 0; i--) {
      Candidate candidate = candidates.get(i);
      if (candidate.position() == position) {
        List<Decoding> possible = new ArrayList<>(decodings);
        possible.removeIf(decoding -> !candidate.canTake(decoding));
        possible.sort(Comparator.comparingInt(decoding -> -candidate.after(decoding).length()));
        for (Decoding decoding : possible.subList(1, possible.size())) {
          Candidate other = candidate.branch(decoding);
          candidates.add(other);
          noteMatch(other);
        }
        candidate.take(possible.get(0));
        noteMatch(candidate);
      }
    }
  }

  private void noteMatch(Candidate candidate) {
    if (candidate.hasMatch()) {
      matches.add(new Match(candidate.matchStart(), candidate.position()));
    }
  }

  private void merge() {
    position = Long.MAX_VALUE;
    for (int i = candidates.size() - 1; i >= 0; i--) {
      position = Math.min(position, candidates.get(i).position());
      for (int j = 0; j < candidates.size(); j++) {
        if (j != i && candidates.get(j).covers(candidates.get(i))) {
          candidates.remove(i);
          break;
        }
      }
    }
  }

  /** The offset from which a match may still begin. */
  private long undecided() {
    long first = position;
    for (Candidate candidate : candidates) {
      first = Math.min(first, candidate.start());
    }
    return first;
  }

  private void release(long until, StringBuilder out) {
    while (!matches.isEmpty() && matches.element().start() <= until) {
      Match match = matches.remove();
      if (match.start() >= returned) {
        out.append(text, index(returned), index(match.start())).append(Secret.MASK);
      }
      returned = Math.max(returned, match.end());
    }
    if (until > returned) {
      out.append(text, index(returned), index(until));
      returned = until;
    }
  }
}
