package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.Run;
import dev.writ.verify.Evidence;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Retrieval with no {@code language}, in one dataset of many scripts and encodings. */
class ScriptsTest extends RunFixture {
  private static final Map<String, String> FILES =
      Map.of(
          "th", "บริษัทจะคืนเงินให้ลูกค้าภายในสิบวัน",
          "lo", "ບໍລິສັດຈະຄືນເງິນໃຫ້ລູກຄ້າພາຍໃນສິບມື້",
          "km", "ក្រុមហ៊ុននឹងសងប្រាក់វិញក្នុងរយៈពេលដប់ថ្ងៃ",
          "zh", "公司会在十天内给客户退款。",
          "ru", "Деньги за книги возвращают клиентам.",
          "tr", "İadeler müşterilerimize on günde ödenir.",
          "ar", "تعيد الشركة المال للعملاء",
          "codes", "Order AB12345678 has left.");

  private List<String> sources(String query) {
    Run run =
        run(
            writ(Retrieval.of("docs", "docs").build()),
            using("retrieval:docs", "{query: " + query + "}"));
    return Evidence.in(output(run)).stream().map(Evidence::source).toList();
  }

  @BeforeEach
  void writeOneFileInEachScript() throws IOException {
    for (Map.Entry<String, String> file : FILES.entrySet()) {
      write(file.getKey(), file.getValue());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "คืนเงิน, th",
    "ລູກຄ້າ, lo",
    "ប្រាក់, km",
    "退款, zh",
    "книгу, ru",
    "müşteri, tr",
    "iadeler, tr",
    "شركة, ar",
    "ab12345678, codes"
  })
  void a_word_is_found_in_any_script_and_in_another_form(String query, String source) {
    assertThat(sources(query)).containsExactly(source);
  }

  @Test
  void a_code_matches_only_as_a_whole() {
    assertThat(sources("AB12345679")).isEmpty();
  }

  @Test
  void files_in_older_encodings_are_indexed() throws IOException {
    Files.write(
        folder.resolve("documents/excel.csv"),
        "name,note\r\nZoë,a voucher is due\r\n".getBytes("windows-1252"));
    Files.write(folder.resolve("documents/shell.txt"), "A voucher".getBytes("x-UTF-16LE-BOM"));

    assertThat(sources("Zoë")).containsExactly("excel.csv");
    assertThat(sources("voucher")).containsExactlyInAnyOrder("excel.csv", "shell.txt");
  }
}
