package dev.writ.models;

import static dev.writ.models.Trees.tree;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.model.Message;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.run.Attachment;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * A PDF file in the prompt and a picture in the first of two results, as each protocol sends them.
 */
class ContentsTest extends ClientFixture {
  private static final Attachment PDF =
      new Attachment("sha256:" + "a".repeat(64), "bill", "application/pdf", 3);
  private static final Attachment PNG =
      new Attachment("sha256:" + "b".repeat(64), "chart.png", "image/png", 3);
  private static final RequestedCall FIRST = new RequestedCall("a", "f", "{}");
  private static final RequestedCall SECOND = new RequestedCall("b", "f", "{}");
  private static final ModelRequest REQUEST =
      ModelRequest.of(
              List.of(
                  Message.user("Go").attachments(List.of(PDF)),
                  Message.assistant("", List.of(FIRST, SECOND)),
                  Message.result(FIRST, "one", false).attachments(List.of(PNG)),
                  Message.result(SECOND, "two", false)),
              100)
          .files(Map.of(PDF.artifact(), "UERG", PNG.artifact(), "UE5H"));

  @Test
  void chat_gets_the_files_of_results_after_all_of_them() {
    JsonNode messages = sent(CHAT, "", REQUEST).path("messages");

    assertThat(messages.at("/0/content"))
        .isEqualTo(
            tree(
                """
        [{'type': 'text', 'text': 'Go'},
         {'type': 'file', 'file': {'filename': 'bill.pdf', 'file_data': 'data:application/pdf;base64,UERG'}}]"""));
    assertThat(messages.valueStream().map(message -> message.path("role").asText()))
        .containsExactly("user", "assistant", "tool", "tool", "user");
    assertThat(messages.at("/2/content").asText()).isEqualTo("one");
    assertThat(messages.at("/4/content/1"))
        .isEqualTo(
            tree("{'type': 'image_url', 'image_url': {'url': 'data:image/png;base64,UE5H'}}"));
  }

  @Test
  void responses_gets_them_in_the_output_of_the_call() {
    JsonNode input = sent(RESPONSES, "", REQUEST).path("input");

    assertThat(input.at("/0/content/1"))
        .isEqualTo(
            tree(
                "{'type': 'input_file', 'filename': 'bill.pdf', 'file_data': 'data:application/pdf;base64,UERG'}"));
    assertThat(input.at("/3/output"))
        .isEqualTo(
            tree(
                """
        [{'type': 'input_text', 'text': 'one'},
         {'type': 'input_image', 'image_url': 'data:image/png;base64,UE5H', 'detail': 'auto'}]"""));
    assertThat(input.at("/4/output").asText()).isEqualTo("two");
  }

  @Test
  void anthropic_gets_them_as_blocks() {
    JsonNode messages = sent(ANTHROPIC, "", REQUEST).path("messages");

    assertThat(messages.at("/0/content/1"))
        .isEqualTo(
            tree(
                "{'type': 'document', 'source': {'type': 'base64', 'media_type': 'application/pdf', 'data': 'UERG'}}"));
    assertThat(messages.at("/2/content/0/content"))
        .isEqualTo(
            tree(
                """
        [{'type': 'text', 'text': 'one'},
         {'type': 'image', 'source': {'type': 'base64', 'media_type': 'image/png', 'data': 'UE5H'}}]"""));
  }

  @Test
  void gemini_gets_them_inside_the_result_or_if_it_is_older_beside_it() {
    JsonNode picture = tree("{'inlineData': {'mimeType': 'image/png', 'data': 'UE5H'}}");
    JsonNode newer = sent(GEMINI, "'model': 'gemini-3-pro'", REQUEST).path("contents");
    JsonNode older = sent(GEMINI, "'model': 'gemini-2.5-pro'", REQUEST).path("contents");

    assertThat(newer.at("/0/parts"))
        .isEqualTo(
            tree(
                "[{'text': 'Go'}, {'inlineData': {'mimeType': 'application/pdf', 'data': 'UERG'}}]"));
    assertThat(newer.at("/2/parts")).hasSize(2);
    assertThat(newer.at("/2/parts/0/functionResponse/parts")).containsExactly(picture);
    assertThat(older.at("/2/parts/0/functionResponse").has("parts")).isFalse();
    assertThat(older.at("/2/parts/2")).isEqualTo(picture);
  }
}
