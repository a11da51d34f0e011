package dev.writ.retrieval;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The real embedding model that {@code .ci/peers/minilm.sh} installs. It is loaded once, apart from
 * the tests' own classes.
 */
final class MiniLm {
  static final String SETTINGS = "{tool: embed, model: all-minilm-l6-v2-q, dimensions: 384}";

  private static final Map<String, float[]> KNOWN = new HashMap<>();
  private static Object model;

  private MiniLm() {}

  static Embedder embedder() {
    return Embedder.of("embed", "all-minilm-l6-v2-q", 384, MiniLm::embed);
  }

  private static synchronized List<float[]> embed(List<String> texts) throws Exception {
    model = model == null ? load() : model;
    for (String text : texts) {
      if (!KNOWN.containsKey(text)) {
        Object response = model.getClass().getMethod("embed", String.class).invoke(model, text);
        KNOWN.put(text, (float[]) get(get(response, "content"), "vector"));
      }
    }
    return texts.stream().map(KNOWN::get).toList();
  }

  private static Object get(Object owner, String getter) throws ReflectiveOperationException {
    return owner.getClass().getMethod(getter).invoke(owner);
  }

  private static Object load() throws IOException, ReflectiveOperationException {
    Path home = Path.of(System.getProperty("writ.peers", "unset"), "minilm");
    assertThat(home.resolve("installed"))
        .as("Run .ci/peers/minilm.sh FOLDER, and pass -Dwrit.peers=FOLDER")
        .exists();
    // The tokenizer would otherwise report its use over the network, and unpack itself in the home
    // folder.
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");
    System.setProperty("DJL_CACHE_DIR", home.resolve("cache").toString());
    List<URL> jars = new ArrayList<>();
    try (Stream<Path> files = Files.list(home.resolve("lib"))) {
      for (Path jar : files.toList()) {
        jars.add(jar.toUri().toURL());
      }
    }
    ClassLoader loader =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    // It finds its model and its native code through the thread's loader.
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return loader
          .loadClass(
              "dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel")
          .getConstructor()
          .newInstance();
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }
}
