package dev.writ.samples.benchmarks;

import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Made-up notes, the same on every run. Half of a note's words are from one of a thousand topics,
 * and half follow Zipf's law over the whole vocabulary. Its vector is the sum of a random vector
 * for each distinct word, so notes cluster by topic as real embeddings do.
 */
final class Notes {
  static final String MODEL = "word-sums";
  static final int DIMENSIONS = 256;

  private static final int VOCABULARY = 50_000;
  private static final int TOPICS = 1_000;
  private static final int TOPIC_WORDS = 30;
  private static final int NOTE_WORDS = 40;
  private static final int QUERY_WORDS = 8;

  private Notes() {}

  static String text(int note) {
    return words(new SplittableRandom(note), NOTE_WORDS);
  }

  /** On some topic, and taken from no note. */
  static String query(int number) {
    return words(new SplittableRandom(-1L - number), QUERY_WORDS);
  }

  private static String words(SplittableRandom random, int count) {
    int topic = random.nextInt(TOPICS);
    return IntStream.range(0, count)
        .map(
            i ->
                i % 2 == 0
                    ? (int) StrictMath.pow(VOCABULARY, random.nextDouble())
                    : VOCABULARY - topic * TOPIC_WORDS - random.nextInt(TOPIC_WORDS))
        .mapToObj(word -> "w" + word)
        .collect(Collectors.joining(" "));
  }

  /** Of length 1. */
  static float[] vector(String text) {
    float[] sum = new float[DIMENSIONS];
    for (String word : new TreeSet<>(List.of(text.split(" ", -1)))) {
      SplittableRandom random = new SplittableRandom(Long.parseLong(word.substring(1)));
      for (int i = 0; i < DIMENSIONS; i++) {
        sum[i] += (float) random.nextDouble(-1, 1);
      }
    }
    float length = (float) Math.sqrt(dot(sum, sum));
    for (int i = 0; i < DIMENSIONS; i++) {
      sum[i] /= length;
    }
    return sum;
  }

  static double dot(float[] one, float[] other) {
    double sum = 0;
    for (int i = 0; i < one.length; i++) {
      sum += one[i] * other[i];
    }
    return sum;
  }
}
