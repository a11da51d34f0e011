package dev.writ.server;

import dev.writ.Schedule;
import dev.writ.Subscription;
import dev.writ.admin.Admin;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Adds to a shop what an operator looks after: a ceiling, a schedule, a subscriber that fails, and
 * a carrier that can be down.
 */
final class Depot {
  static final Flow SHIPPING =
      Flow.parse(
          "{writ: 1, name: shipping, inputs: {box: {type: string}}, steps: [{id: track, uses: carrier.track, with: {order: '${{ inputs.box }}'}}]}");

  /** While it is set, the carrier's client cannot be loaded, which blocks a run. */
  final AtomicBoolean broken = new AtomicBoolean(true);

  final CountDownLatch mailFailed = new CountDownLatch(2);
  final Store store = Store.inMemory();

  Shop open() {
    return Shop.withSupervisors(
        store,
        host ->
            host.register(Tool.read("carrier.track", Shop.Order.class, this::track))
                .policy(Policy.parse("limits: [{name: refunds, tool: refund, max: 1000}]"))
                .schedule(
                    Schedule.of("new-year", "0 3 1 1 *", "Europe/Berlin", Shop.PICKUP),
                    Schedule.of("theirs", "0 3 1 1 *", "UTC", Shop.PICKUP)
                        .tenant(Tenant.of("rival")))
                .subscription(
                    Subscription.of(
                            "mail",
                            "approval.requested",
                            delivery -> {
                              mailFailed.countDown();
                              throw new IOException("The mail server is down.");
                            })
                        .backOff(Duration.ofMillis(10), Duration.ofHours(1))));
  }

  /** Stops the shop, and opens its store again as one that came from a backup. */
  Shop restore(Shop shop) {
    shop.close();
    Admin.of(store).markRestored();
    return open();
  }

  static Run ship(Shop shop, String box) {
    return shop.writ.start(SHIPPING, RunId.of(box), Map.of("box", box)).await();
  }

  private String track(Shop.Order box) {
    if (box.order().equals("busy")) {
      throw ToolException.unavailable("The carrier is busy.", Duration.ofHours(2));
    } else if (broken.get()) {
      throw new NoClassDefFoundError("CarrierClient");
    }
    return "on its way";
  }
}
