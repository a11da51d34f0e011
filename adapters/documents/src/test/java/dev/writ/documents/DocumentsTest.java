package dev.writ.documents;

import static dev.writ.documents.Samples.paragraph;
import static dev.writ.documents.Samples.pdf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.retrieval.Knowledge;
import dev.writ.run.Attachment;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.verify.Evidence;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Documents through a manifest, its grants and the gate. */
class DocumentsTest {
  @TempDir Path workspace;

  private Path write(String name, byte[] bytes) throws IOException {
    return Files.write(Files.createDirectories(workspace.resolve("in")).resolve(name), bytes);
  }

  private Run run(String sections, String tool, Object input) {
    Flow flow =
        Flow.parse(
            """
            writ: 1
            name: read
            policy: {files: {read: [in]}}
            %s
            steps: [{id: a, uses: "%s", with: %s}]
            outputs: {it: "${{ steps.a.output }}"}
            """
                .formatted(sections, tool, Json.from(input)));
    try (Writ writ =
        Writ.builder()
            .store(Store.inMemory())
            .register(Documents.tool(), Knowledge.sections().documents(Documents.reader()).build())
            .build()) {
      return writ.start(RunRequest.of(flow, RunId.of("r")).workspace(workspace)).await();
    }
  }

  private Run read(Map<String, ?> input) {
    return run("", "documents.read", input);
  }

  private Run read(String name, byte[] bytes) throws IOException {
    write(name, bytes);
    return read(Map.of("path", "in/" + name));
  }

  private static JsonObject output(Run run) {
    assertThat(run.failure()).isEmpty();
    return run.outputs().get("it").asObject();
  }

  private String text(String name, byte[] bytes) throws IOException {
    return output(read(name, bytes)).get("text").asText();
  }

  private static String code(Run run) {
    return run.failure().orElseThrow().code().code();
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  @Test
  void a_pdf_is_read_by_page_whatever_its_name_and_a_page_with_no_text_says_so()
      throws IOException {
    JsonObject whole = output(read("scan #1.txt", pdf("", "Total: 84,20 €", "", "Thanks")));
    JsonObject end = output(read(Map.of("path", "in/scan #1.txt", "firstPage", 3, "lastPage", 9)));

    assertThat(whole.get("text").asText())
        .isEqualTo(
            "[page 1]\nTotal: 84,20 €\n\n[page 2]\n(No text. It is blank, or a picture.)\n\n[page 3]\nThanks");
    assertThat(end)
        .isEqualTo(Json.from(Map.of("text", "[page 3]\nThanks", "pages", 3, "sheets", List.of())));
    assertThat(code(read(Map.of("path", "in/scan #1.txt", "firstPage", 4))))
        .isEqualTo("invalid_input");
  }

  @Test
  void a_workbook_keeps_its_sheets_and_columns() throws IOException {
    JsonObject book = output(read("a.xls", Samples.xls()));

    assertThat(book.get("text").asText())
        .isEqualTo("[sheet \"Costs\"]\nToner\t\t84.2\n\n[sheet \"Notes\"]\nPaid in May");
    assertThat(book.get("sheets")).isEqualTo(Json.from(List.of("Costs", "Notes")));
  }

  @Test
  void word_powerpoint_html_and_csv_give_their_text() throws IOException {
    String html =
        "<html><head><title>T</title><script>x()</script></head><body><p>Zo&euml; <b>paid</b></p><table><tr><td>a<td><td>c</table>";

    assertThat(text("a.docx", Samples.docx("", paragraph("One") + paragraph("Two"))))
        .isEqualTo("One\n\nTwo");
    assertThat(text("a.rtf", utf8("{\\rtf1 One\\par Two}"))).isEqualTo("One\n\nTwo");
    assertThat(text("a.ppt", Samples.ppt("One", "Two")))
        .isEqualTo("[slide 1]\nOne\n\n[slide 2]\nTwo");
    assertThat(text("a.html", utf8(html))).isEqualTo("Zoë paid\n\na\t\tc");
    assertThat(text("a.md", utf8(html))).isEqualTo(html);
    assertThat(text("a.csv", "name,note\r\nZoë,is paid\r\n".getBytes("windows-1252")))
        .isEqualTo("name,note\r\nZoë,is paid\r\n");
  }

  @Test
  void a_mail_gives_its_headers_its_body_and_its_attachments() throws IOException {
    String mail =
        """
        From: Ada <ada@example.com>
        To: pay@example.com
        Subject: Invoice 7
        MIME-Version: 1.0
        Content-Type: multipart/mixed; boundary=b

        --b
        Content-Type: text/plain; charset=UTF-8

        Grüße, and see the attachment.
        --b
        Content-Type: application/pdf
        Content-Disposition: attachment; filename=seven.pdf
        Content-Transfer-Encoding: base64

        %s
        --b--
        """
            .formatted(Base64.getMimeEncoder().encodeToString(pdf("", "Total: 84.20")));

    assertThat(text("a.eml", utf8(mail)))
        .startsWith("From: Ada <ada@example.com>\nTo: pay@example.com\nSubject: Invoice 7\n")
        .containsSubsequence(
            "Grüße, and see the attachment.", "[attachment \"seven.pdf\"]", "Total: 84.20");
  }

  @Test
  void a_file_that_has_no_text_to_give_says_why() throws Exception {
    assertThat(code(read("scan.pdf", pdf("", "", "")))).isEqualTo("no_text");
    assertThat(code(read("locked.pdf", pdf("secret", "Total")))).isEqualTo("password_needed");
    assertThat(code(read("locked.docx", Samples.locked(Samples.docx("", paragraph("One"))))))
        .isEqualTo("password_needed");
    assertThat(
            read("cut.pdf", Arrays.copyOf(pdf("", "Total"), 40)).failure().orElseThrow().message())
        .contains("'in/cut.pdf'", "damaged");
    assertThat(
            read("a.png", new byte[] {(byte) 0x89, 'P', 'N', 'G', 13, 10, 26, 10, 0, 0, 0, 13})
                .failure()
                .orElseThrow()
                .message())
        .contains("picture");
  }

  @Test
  void nothing_outside_the_grant_is_read_by_path_by_link_or_by_entity() throws IOException {
    Path outside = Files.writeString(workspace.resolve("outside.txt"), "Private");
    Files.createSymbolicLink(write("a.txt", utf8("a")).resolveSibling("link.txt"), outside);
    String doctype = "<!DOCTYPE d [<!ENTITY e SYSTEM '" + outside.toUri() + "'>]>";

    assertThat(code(read(Map.of("path", "outside.txt")))).isEqualTo("denied");
    assertThat(code(read(Map.of("path", "in/link.txt")))).isEqualTo("denied");
    assertThat(read("a.docx", Samples.docx(doctype, paragraph("One &e;"))).outputs().toString())
        .doesNotContain("Private");
  }

  @Test
  void size_text_and_time_are_limited() throws IOException {
    try (RandomAccessFile large =
        new RandomAccessFile(write("large.pdf", new byte[0]).toFile(), "rw")) {
      large.setLength(Documents.MAX_BYTES + 1L);
    }
    byte[] small = pdf("", "Total");

    assertThat(code(read(Map.of("path", "in/large.pdf")))).isEqualTo("limit_exceeded");
    assertThat(
            code(read("long.html", utf8("<html><p>" + "a".repeat(Documents.MAX_CHARACTERS + 1)))))
        .isEqualTo("limit_exceeded");
    assertThatThrownBy(() -> TikaDocuments.read("a.pdf", small, Duration.ZERO))
        .isInstanceOfSatisfying(
            WritException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.TIMEOUT));
  }

  @Test
  void a_dataset_indexes_documents_and_cites_the_page_or_sheet() throws IOException {
    write("terms.pdf", pdf("", "Vouchers last a year.", "Toner is not taken back."));
    write("costs.xls", Samples.xls());
    write("scan.pdf", pdf("", ""));

    JsonObject found =
        output(
            run(
                "datasets: {d: {path: in, version: '1', state: experimental}}\nretrieval: {d: {dataset: d}}",
                "retrieval:d",
                Map.of("query", "toner")));

    assertThat(Evidence.in(found))
        .extracting(
            each ->
                each.source()
                    + " "
                    + each.about().find("page").or(() -> each.about().find("sheet")).orElseThrow())
        .containsExactlyInAnyOrder("terms.pdf 2", "costs.xls \"Costs\"");
    assertThat(found.get("skipped")).isEqualTo(Json.from(List.of("scan.pdf")));
  }

  /** The test files of Microsoft's MarkItDown (MIT). */
  @EnabledIfSystemProperty(named = "writ.corpus", matches = ".+")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          RECEIPT-2024-TXN-98765_retail_purchase.pdf   | 1 | TOTAL $821.14
          REPAIR-2022-INV-001_multipage.pdf            | 3 | GRAND TOTAL 5,738
          test.docx                                    | 1 | 14\t49e168b7-d2ae-407f-a055-2167576f39a1\t15
          test.pptx                                    | 6 | [slide 3]
          test.xlsx                                    | 2 | Alpha\tBeta\tGamma\tDelta
          test_mskanji.csv                             | 1 | 佐藤太郎,30,東京
          MEDRPT-2024-PAT-3847_medical_report_scan.pdf | 0 | no_text
          test.jpg                                     | 0 | tool_failed
          """)
  void files_that_other_programs_wrote_are_read_or_refused(String name, int pages, String expected)
      throws IOException {
    Run run =
        read(
            name,
            Files.readAllBytes(Path.of(System.getProperty("writ.corpus"), "documents", name)));

    if (pages == 0) {
      assertThat(code(run)).isEqualTo(expected);
    } else {
      assertThat(output(run).get("text").asText()).contains(expected);
      assertThat(output(run).get("pages").asLong()).isEqualTo(pages);
    }
  }

  @Test
  void an_artifact_is_read_with_no_workspace_but_only_by_a_run_that_was_given_it()
      throws IOException {
    Flow flow =
        Flow.parse(
            """
            writ: 1
            name: read
            inputs: {file: {type: object}}
            steps: [{id: a, uses: documents.read, with: {artifact: "${{ inputs.file.artifact }}"}}]
            outputs: {it: "${{ steps.a.output }}"}
            """);
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(Documents.tool()).build()) {
      Attachment file =
          writ.attach(
              "bill.pdf", "application/pdf", new ByteArrayInputStream(pdf("", "Total: 84")));
      Flow naming =
          Flow.parse(
              "{writ: 1, name: other, steps: [{id: a, uses: documents.read, with: {artifact: '%s'}}]}"
                  .formatted(file.artifact()));
      Flow byPath =
          Flow.parse(
              "{writ: 1, name: other, steps: [{id: a, uses: documents.read, with: {path: a.pdf}}]}");

      assertThat(
              output(writ.start(flow, RunId.of("a"), Map.of("file", file)).await())
                  .get("text")
                  .asText())
          .isEqualTo("[page 1]\nTotal: 84");
      assertThat(code(writ.start(naming, RunId.of("b"), Map.of()).await())).isEqualTo("not_found");
      assertThat(
              writ.start(byPath, RunId.of("c"), Map.of()).await().failure().orElseThrow().message())
          .contains("no workspace");
    }
    assertThat(read(Map.of()).failure().orElseThrow().message())
        .contains("either 'path' or 'artifact'");
  }

  @Test
  void the_lines_of_a_pdf_stay_apart() throws IOException {
    assertThat(text("a.pdf", pdf("", "Toner 84\n20 reams\nTotal 104")))
        .isEqualTo("[page 1]\nToner 84\n20 reams\nTotal 104");
  }
}
