package dev.writ.samples.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.DoubleStream;

/** Repeated measurements of one thing. */
final class Sample {
  private final double[] sorted;

  Sample(double... values) {
    sorted = DoubleStream.of(values).sorted().toArray();
  }

  static Sample pooled(List<Sample> samples) {
    return new Sample(samples.stream().flatMapToDouble(s -> DoubleStream.of(s.sorted)).toArray());
  }

  double median() {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** The least value that this many in a hundred do not exceed. */
  double percentile(int percent) {
    return sorted[(int) ((sorted.length * (long) percent + 99) / 100) - 1];
  }

  /** To three digits, since no measurement here is steadier. */
  static String figure(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  @Override
  public String toString() {
    return sorted.length == 1
        ? figure(median())
        : "%s (%s to %s)"
            .formatted(figure(median()), figure(sorted[0]), figure(sorted[sorted.length - 1]));
  }
}
