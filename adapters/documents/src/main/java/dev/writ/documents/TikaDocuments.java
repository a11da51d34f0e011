package dev.writ.documents;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.knowledge.DocumentPart;
import dev.writ.knowledge.DocumentReader;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.tika.config.EmbeddedLimits;
import org.apache.tika.detect.DefaultDetector;
import org.apache.tika.detect.Detector;
import org.apache.tika.exception.EmbeddedLimitReachedException;
import org.apache.tika.exception.EncryptedDocumentException;
import org.apache.tika.exception.TikaException;
import org.apache.tika.extractor.DocumentSelector;
import org.apache.tika.io.TikaInputStream;
import org.apache.tika.metadata.Message;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.metadata.Property;
import org.apache.tika.metadata.TikaCoreProperties;
import org.apache.tika.mime.MediaType;
import org.apache.tika.mime.MimeTypes;
import org.apache.tika.parser.AutoDetectParser;
import org.apache.tika.parser.ParseContext;
import org.apache.tika.parser.Parser;
import org.apache.tika.parser.html.JSoupParser;
import org.apache.tika.parser.mail.RFC822Parser;
import org.apache.tika.parser.microsoft.OfficeParser;
import org.apache.tika.parser.microsoft.OfficeParserConfig;
import org.apache.tika.parser.microsoft.OldExcelParser;
import org.apache.tika.parser.microsoft.ooxml.OOXMLParser;
import org.apache.tika.parser.microsoft.rtf.RTFParser;
import org.apache.tika.parser.pdf.PDFParser;
import org.apache.tika.parser.txt.TXTParser;
import org.xml.sax.SAXException;

/**
 * Tells a file's format and parses it. The parsers are listed here, so that no other one on a
 * host's class path gets a file, and none starts a program.
 */
final class TikaDocuments {
  private static final MimeTypes TYPES = MimeTypes.getDefaultMimeTypes();
  private static final Detector DETECTOR = new DefaultDetector(TYPES);
  private static final MediaType MAIL = MediaType.parse("message/rfc822");
  private static final MediaType OUTLOOK = MediaType.application("vnd.ms-outlook");

  /** The formats that are text, and still need a parser. */
  private static final Set<MediaType> MARKED_UP =
      Set.of(
          MediaType.TEXT_HTML,
          MediaType.application("xhtml+xml"),
          MediaType.application("rtf"),
          MAIL);

  private static final int MAX_ATTACHMENT_DEPTH = 5;
  private static final int MAX_ATTACHMENTS = 200;

  private TikaDocuments() {}

  /** Loaded only when a file needs it. The last parser is for the body of a mail. */
  private static final class Parsers {
    static final Parser ALL =
        new AutoDetectParser(
            DETECTOR,
            new PDFParser(),
            new OOXMLParser(),
            new OfficeParser(),
            new OldExcelParser(),
            new RTFParser(),
            new JSoupParser(),
            new RFC822Parser(),
            new TXTParser());
  }

  /** See {@link DocumentReader#read}. */
  static Optional<List<DocumentPart>> read(String name, byte[] bytes, Duration limit) {
    Metadata metadata = new Metadata();
    // Tika reads a name as a URI, in which '#' or '?' would hide the extension.
    metadata.set(
        TikaCoreProperties.RESOURCE_NAME_KEY,
        "file" + name.substring(Math.max(0, name.lastIndexOf('.'))));
    try (TikaInputStream stream = TikaInputStream.get(bytes)) {
      if (isPlain(TYPES.detect(null, metadata, new ParseContext()))
          && TextFile.detect(bytes).isPresent()) {
        return Optional.empty(); // A note may begin like a mail or a web page.
      } else if (bytes.length > Documents.MAX_BYTES) {
        throw Documents.refusal(
            ErrorCode.LIMIT_EXCEEDED,
            name,
            "it has over " + Documents.MAX_BYTES + " bytes. Split the file.");
      }
      MediaType type = DETECTOR.detect(stream, metadata, new ParseContext()).getBaseType();
      return isPlain(type) || !Parsers.ALL.getSupportedTypes(new ParseContext()).contains(type)
          ? Optional.empty()
          : Optional.of(parse(name, stream, type, metadata, limit));
    } catch (EncryptedDocumentException e) {
      throw Documents.refusal(
          Documents.PASSWORD_NEEDED,
          name,
          "it is protected by a password. Save a copy without one.");
    } catch (EmbeddedLimitReachedException e) {
      throw Documents.refusal(
          ErrorCode.LIMIT_EXCEEDED,
          name,
          "it has over %s attachments, or nests them over %s deep. Save them as files."
              .formatted(MAX_ATTACHMENTS, MAX_ATTACHMENT_DEPTH));
    } catch (WritException known) {
      throw known;
    } catch (IOException | SAXException | TikaException | RuntimeException | StackOverflowError e) {
      throw Documents.refusal(
          ErrorCode.TOOL_FAILED,
          name,
          "it is damaged, or is not in the format that it claims. Save it again from the program that made it.");
    }
  }

  private static boolean isMail(MediaType type) {
    return type.equals(MAIL) || type.equals(OUTLOOK);
  }

  private static boolean isPlain(MediaType type) {
    return !MARKED_UP.contains(type)
        && TYPES.getMediaTypeRegistry().isInstanceOf(type, MediaType.TEXT_PLAIN);
  }

  private static List<DocumentPart> parse(
      String name, TikaInputStream stream, MediaType type, Metadata metadata, Duration limit)
      throws IOException, SAXException, TikaException {
    PartCollector collector = new PartCollector(name, Layout.of(type), limit);
    try {
      Parsers.ALL.parse(stream, collector, metadata, context(type, collector));
    } finally {
      // A parser may wrap or swallow the exception that stopped it.
      collector.checkLimits();
    }
    List<DocumentPart> parts = collector.parts();
    if (isMail(type)) {
      return List.of(
          new DocumentPart(
              (headers(metadata) + "\n" + parts.get(0).text()).strip(), JsonObject.EMPTY));
    } else if (parts.stream().allMatch(part -> part.text().isEmpty())) {
      throw Documents.refusal(
          Documents.NO_TEXT, name, "it has no text. If it is a scan, run it through OCR first.");
    }
    return parts;
  }

  /**
   * A mail's body and attachments are files within it. In any other document those are mostly
   * pictures.
   */
  private static ParseContext context(MediaType type, PartCollector collector) {
    OfficeParserConfig office = new OfficeParserConfig();
    office.setIncludeSlideMasterContent(false);
    ParseContext context = new ParseContext();
    context.set(OfficeParserConfig.class, office);
    context.set(
        DocumentSelector.class,
        embedded -> {
          if (isMail(type)) {
            Optional.ofNullable(embedded.get(TikaCoreProperties.RESOURCE_NAME_KEY))
                .ifPresent(collector::beginAttachment);
          }
          return isMail(type);
        });
    context.set(
        EmbeddedLimits.class,
        new EmbeddedLimits(MAX_ATTACHMENT_DEPTH, true, MAX_ATTACHMENTS, true));
    return context;
  }

  private static String headers(Metadata mail) {
    return header("From", Message.MESSAGE_FROM, mail)
        + header("To", Message.MESSAGE_TO, mail)
        + header("Cc", Message.MESSAGE_CC, mail)
        + header("Date", TikaCoreProperties.CREATED, mail)
        + header("Subject", TikaCoreProperties.TITLE, mail);
  }

  private static String header(String name, Property property, Metadata mail) {
    String[] values = mail.getValues(property);
    return values.length == 0 ? "" : name + ": " + String.join(", ", values) + "\n";
  }
}
