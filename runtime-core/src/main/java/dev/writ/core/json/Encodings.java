package dev.writ.core.json;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import shaded.writ.tika.detect.BOMDetector;
import shaded.writ.tika.detect.CompositeEncodingDetector;
import shaded.writ.tika.detect.EncodingDetector;
import shaded.writ.tika.io.TikaInputStream;
import shaded.writ.tika.metadata.Metadata;
import shaded.writ.tika.ml.chardetect.MojibusterEncodingDetector;
import shaded.writ.tika.parser.ParseContext;

/** Turns bytes of an unknown encoding into text. Its model is loaded on first use. */
final class Encodings {
  private static final MojibusterEncodingDetector DETECTOR = load();

  private Encodings() {}

  private static MojibusterEncodingDetector load() {
    try {
      return new MojibusterEncodingDetector();
    } catch (IOException e) {
      throw new UncheckedIOException("The model of encodings is missing from writ-shaded.", e);
    }
  }

  /**
   * This is Tika's own chain of detectors, except that the second gets every byte. From a stream it
   * would read only the start, and take UTF-8 that begins with ASCII for Windows-1252.
   */
  static String decode(byte[] bytes) {
    EncodingDetector whole = (stream, metadata, context) -> DETECTOR.detect(bytes);
    EncodingDetector chain = new CompositeEncodingDetector(List.of(new BOMDetector(), whole));
    // The overload for an array would load the registry of media types, which writ-shaded leaves
    // out.
    try (TikaInputStream stream = TikaInputStream.get(new ByteArrayInputStream(bytes))) {
      return new String(
          bytes, chain.detect(stream, new Metadata(), new ParseContext()).get(0).getDecodeAs());
    } catch (IOException e) {
      throw new UncheckedIOException("An array of bytes could not be read.", e);
    }
  }
}
