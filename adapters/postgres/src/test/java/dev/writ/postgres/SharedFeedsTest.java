package dev.writ.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.admin.Admin;
import dev.writ.admin.Encryption;
import dev.writ.admin.Retention;
import dev.writ.admin.StoreKey;
import dev.writ.flow.Flow;
import dev.writ.policy.Secret;
import dev.writ.run.Feed;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Following runs that another node executes. */
@Tag("interop")
class SharedFeedsTest {
  private static final int CHATS = 100;
  private static final Flow TALK =
      Flow.parse("{writ: 1, name: f, steps: [{id: a, uses: talk, with: x}]}");

  @RegisterExtension final Databases databases = new Databases();

  private Writ node(StoreKey key, Tool<?> talk, boolean executes) {
    DataSource pool = databases.pool(settings -> settings.setMaximumPoolSize(executes ? 10 : 2));
    return Writ.builder()
        .store(Encryption.open(PostgresStore.open(pool), key))
        .dispatcher(PostgresDispatcher.builder(pool).concurrency(CHATS).build())
        .register(talk)
        .autoResume(executes)
        .build();
  }

  @Test
  void a_hundred_feeds_on_two_connections_get_encrypted_text_as_it_is_streamed() throws Exception {
    StoreKey key = StoreKey.of(Secret.env("KEY"), reference -> Optional.of("a".repeat(42) + "A="));
    Encryption.enable(databases.open(), key);
    CountDownLatch allHeard = new CountDownLatch(CHATS);
    Tool<String> talk =
        Tool.of(
            "talk",
            EffectKind.READ,
            String.class,
            (input, call) -> {
              call.progress("Hello, ");
              allHeard.await();
              call.progress(call.run().value());
              return "done";
            });
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Writ worker = node(key, talk, true);
        Writ web = node(key, talk, false)) {
      List<Future<String>> chats = new ArrayList<>();
      for (int i = 0; i < CHATS; i++) {
        RunId id = worker.start(TALK, RunId.of("r" + i), Map.of()).id();
        chats.add(threads.submit(() -> read(web.follow(id), allHeard)));
      }

      for (int i = 0; i < CHATS; i++) {
        assertThat(chats.get(i).get()).isEqualTo("Hello, r" + i);
      }
      assertThat(databases.count("writ_text WHERE body LIKE 'enc1:%'"))
          .isEqualTo(databases.count("writ_text"))
          .isEqualTo(2 * CHATS);
    } finally {
      threads.shutdownNow();
    }
    Admin.of(Encryption.open(databases.open(), key))
        .tenant(Tenant.DEFAULT)
        .purge(Retention.wholeTenant());
    assertThat(databases.count("writ_text")).isZero();
  }

  private static String read(Feed feed, CountDownLatch heard) {
    StringBuilder text = new StringBuilder();
    while (!feed.hasEnded()) {
      for (Feed.Update update : feed.next(Duration.ofDays(1))) {
        if (update.text().isPresent()) {
          text.append(update.text().get().text());
          heard.countDown();
        }
      }
    }
    return text.toString();
  }
}
