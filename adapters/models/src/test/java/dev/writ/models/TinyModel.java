package dev.writ.models;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a one-layer Llama model whose weights are set by hand, in the GGUF format.
 *
 * <p>Each token that it can say has a dimension of its own, which the output layer maps to the next
 * token. So after any prompt it recites one of three texts. Its attention averages the whole
 * prompt, and notices only whether a tool's result is there: then it answers, and otherwise it
 * calls a tool. The third text is its second choice, for when a grammar allows only JSON.
 */
final class TinyModel {
  static final List<String> CALL =
      List.of(
          "<tool_call>",
          "\n{\"name\": \"pay\", \"arguments\": {\"amount\":",
          " 12}}\n",
          "</tool_call>");
  static final List<String> ANSWER = List.of("Paid", " in", " full.");
  static final List<String> VERDICT = List.of("{\"reason\": \"Fine.\",", " \"approved\": true}");

  private static final String END = "<|im_end|>";
  private static final String RESULT = "<tool_response>";
  private static final String TEMPLATE =
      """
      {%- if tools %}{{- '<|im_start|>system\\n' }}
      {%- for tool in tools %}{{- tool | tojson }}{{- '\\n' }}{%- endfor %}{{- '<|im_end|>\\n' }}{%- endif %}
      {%- for message in messages %}{{- '<|im_start|>' + message.role + '\\n' }}
      {%- if message.role == 'tool' %}{{- '<tool_response>' }}{%- endif %}
      {%- if message.content %}{{- message.content }}{%- endif %}
      {%- for call in message.tool_calls or [] %}
      {{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' }}{{- call.function.arguments | tojson }}{{- '}\\n</tool_call>' }}
      {%- endfor %}{{- '<|im_end|>\\n' }}{%- endfor %}
      {%- if add_generation_prompt %}{{- '<|im_start|>assistant\\n' }}{%- endif %}""";

  private static final int WIDTH = 32;
  private static final int ALIGNMENT = 32;

  // The dimensions that are no token's own.
  private static final int PROMPT = 0;
  private static final int IS_RESULT = 1;
  private static final int SAW_RESULT = 2;

  // GGUF's types of values, and then of tokens.
  private static final int UINT32 = 4;
  private static final int INT32 = 5;
  private static final int FLOAT32 = 6;
  private static final int BOOLEAN = 7;
  private static final int STRING = 8;
  private static final int ARRAY = 9;
  private static final int NORMAL = 1;
  private static final int UNKNOWN = 2;
  private static final int CONTROL = 3;
  private static final int USER_DEFINED = 4;
  private static final int BYTE = 6;

  private final Map<String, Integer> types = new LinkedHashMap<>();
  private final ByteBuffer file = ByteBuffer.allocate(1 << 18).order(ByteOrder.LITTLE_ENDIAN);

  private TinyModel() {
    types.put("<unk>", UNKNOWN);
    Stream.of("<s>", END, "<|im_start|>").forEach(token -> types.put(token, CONTROL));
    IntStream.range(0, 256).forEach(value -> types.put("<0x%02X>".formatted(value), BYTE));
    types.put(RESULT, USER_DEFINED);
    Stream.of(CALL, ANSWER, VERDICT)
        .flatMap(List::stream)
        .forEach(token -> types.put(token, token.startsWith("<") ? USER_DEFINED : NORMAL));
  }

  static Path write(Path path) throws IOException {
    TinyModel model = new TinyModel();
    model.encode();
    return Files.write(path, Arrays.copyOf(model.file.array(), model.file.position()));
  }

  /** Each matrix has a row for each output. */
  private Map<String, float[][]> tensors() {
    List<String> tokens = List.copyOf(types.keySet());
    float[][] embedding = new float[tokens.size()][WIDTH];
    float[][] output = new float[tokens.size()][WIDTH];
    Stream.of(embedding).forEach(row -> row[PROMPT] = 1);
    embedding[tokens.indexOf(RESULT)][IS_RESULT] = 1;
    int dimension = SAW_RESULT;
    for (List<String> text : List.of(CALL, ANSWER, VERDICT)) {
      for (int i = 0; i < text.size(); i++) {
        embedding[tokens.indexOf(text.get(i))][++dimension] = 1;
        output[tokens.indexOf(i + 1 < text.size() ? text.get(i + 1) : END)][dimension] = 1000;
      }
    }
    output[tokens.indexOf(CALL.get(0))][PROMPT] = 2;
    output[tokens.indexOf(VERDICT.get(0))][PROMPT] = 1;
    output[tokens.indexOf(ANSWER.get(0))][SAW_RESULT] = 2000;
    float[][] value = new float[WIDTH][WIDTH];
    value[0][IS_RESULT] = 1;
    float[][] mix = new float[WIDTH][WIDTH];
    mix[SAW_RESULT][0] = 1;
    float[][] ones = new float[1][WIDTH];
    Arrays.fill(ones[0], 1);

    Map<String, float[][]> tensors =
        new TreeMap<>(
            Map.of(
                "token_embd",
                embedding,
                "output",
                output,
                "blk.0.attn_v",
                value,
                "blk.0.attn_output",
                mix));
    Stream.of("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")
        .forEach(name -> tensors.put(name, ones));
    Stream.of("attn_q", "attn_k", "ffn_gate", "ffn_up", "ffn_down")
        .forEach(name -> tensors.put("blk.0." + name, new float[WIDTH][WIDTH]));
    return tensors;
  }

  private void encode() {
    Map<String, float[][]> tensors = tensors();
    Map<String, String> texts =
        Map.of(
            "general.architecture",
            "llama",
            "tokenizer.ggml.model",
            "llama",
            "tokenizer.chat_template",
            TEMPLATE);
    Map<String, Integer> numbers =
        Map.of(
            "llama.context_length",
            2048,
            "llama.embedding_length",
            WIDTH,
            "llama.feed_forward_length",
            WIDTH,
            "llama.block_count",
            1,
            "llama.attention.head_count",
            1);
    // Four further entries follow those two maps.
    file.put("GGUF".getBytes(StandardCharsets.US_ASCII))
        .putInt(3)
        .putLong(tensors.size())
        .putLong(texts.size() + numbers.size() + 4);
    texts.forEach(
        (key, text) -> {
          string(key).putInt(STRING);
          string(text);
        });
    numbers.forEach((key, number) -> string(key).putInt(UINT32).putInt(number));
    string("llama.attention.layer_norm_rms_epsilon").putInt(FLOAT32).putFloat(1e-6f);
    string("tokenizer.ggml.add_space_prefix").putInt(BOOLEAN).put((byte) 0);
    string("tokenizer.ggml.tokens").putInt(ARRAY).putInt(STRING).putLong(types.size());
    types.keySet().forEach(token -> string(token.replace(' ', '▁')));
    string("tokenizer.ggml.token_type").putInt(ARRAY).putInt(INT32).putLong(types.size());
    types.values().forEach(file::putInt);

    long offset = 0;
    for (Map.Entry<String, float[][]> tensor : tensors.entrySet()) {
      int rows = tensor.getValue().length;
      string(tensor.getKey() + ".weight")
          .putInt(2)
          .putLong(WIDTH)
          .putLong(rows)
          .putInt(0)
          .putLong(offset);
      offset += (long) rows * WIDTH * Float.BYTES;
    }
    file.position((file.position() + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
    for (float[][] rows : tensors.values()) {
      for (float[] row : rows) {
        for (float weight : row) {
          file.putFloat(weight);
        }
      }
    }
  }

  private ByteBuffer string(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return file.putLong(bytes.length).put(bytes);
  }
}
