package dev.writ.core.host;

import dev.writ.core.event.SessionPart;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunFeed;
import dev.writ.core.runtime.RunKey;
import dev.writ.run.Event;
import dev.writ.run.Feed;
import dev.writ.run.RunId;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Follows a run and, if it is a session's, the runs in which the session goes on. A cursor in one
 * of those begins with that run's number and a colon.
 */
final class SessionFeed implements Feed {
  private static final Pattern LATER = Pattern.compile("([1-9][0-9]{0,8}):(.*)");

  private final Engine engine;
  private final RunKey followed;
  private RunId current;
  private RunFeed feed;

  private record LaterUpdate(String cursor, Optional<Event> event, Optional<Feed.Text> text)
      implements Feed.Update {}

  SessionFeed(Engine engine, RunKey followed, String cursor) {
    Matcher later = LATER.matcher(cursor);
    this.engine = engine;
    this.followed = followed;
    this.current =
        later.matches()
            ? SessionPart.idOf(
                SessionPart.sessionOf(followed.id()), Integer.parseInt(later.group(1)))
            : followed.id();
    this.feed =
        RunFeed.open(
            engine,
            new RunKey(followed.tenant(), current),
            later.matches() ? later.group(2) : cursor);
  }

  @Override
  public List<Feed.Update> next(Duration timeout) {
    if (feed.hasEnded() && feed.isContinued()) {
      // Looking for the newest run creates one that a crash has left missing.
      new Addressee(engine, new RunKey(followed.tenant(), SessionPart.sessionOf(current)), null)
          .newest();
      RunId next =
          SessionPart.idOf(SessionPart.sessionOf(current), SessionPart.numberOf(current) + 1);
      feed = RunFeed.open(engine, new RunKey(followed.tenant(), next), "0");
      current = next;
    }
    List<Feed.Update> updates = feed.next(timeout);
    return current.equals(followed.id())
        ? updates
        : updates.stream()
            .<Feed.Update>map(
                one ->
                    new LaterUpdate(
                        SessionPart.numberOf(current) + ":" + one.cursor(),
                        one.event(),
                        one.text()))
            .toList();
  }

  @Override
  public boolean hasEnded() {
    return feed.hasEnded() && !feed.isContinued();
  }
}
