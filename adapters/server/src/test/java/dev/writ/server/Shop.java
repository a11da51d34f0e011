package dev.writ.server;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * A host with a server. An order's number says what goes wrong: LOST loses the bank's reply, and
 * MUTE fails the mail.
 */
final class Shop implements AutoCloseable {
  static final String MARKUP =
      "<img src=x onerror=\"document.title='broken'\"><b id=injected>Fragile</b>";
  static final Evidence TERMS =
      Evidence.of(
          "terms.md#4",
          "terms.md",
          "Returns are free for 30 days. Goods that arrive damaged are refunded in full, postage included. Gift cards cannot be returned.");
  static final Flow REFUNDS = Flow.read(Path.of("src/test/resources/refunds.yaml"));
  static final Flow PICKUP =
      Flow.parse(
          """
      writ: 1
      name: pickup
      steps: [{id: who, uses: signal, with: {prompt: "Who collects the parcel?"}, output: {type: string}}]
      outputs: {who: "${{ steps.who.output }}"}
      """);
  static final Flow STOCKTAKE =
      Flow.parse(
          """
      writ: 1
      name: stocktake
      inputs: {shelves: {type: array}}
      budget: {toolCalls: 1}
      steps: [{id: count, uses: terms.search, foreach: {items: "${{ inputs.shelves }}", maxItems: 20000}, with: {query: shelf}}]
      """);

  /** A customer gets 500 euros a day, and more than 100 at once takes two supervisors. */
  static final Flow GOODWILL =
      Flow.parse(
          """
      writ: 1
      name: goodwill
      inputs: {euros: {type: number}}
      context: {customer: {type: string}}
      policy:
        limits: [{name: daily, tool: refund, sum: input.euros, per: context.customer, within: 24h, max: 500, over: wait}]
        ask: [{tool: refund, when: input.euros > 100, role: supervisor, approvers: 2, notBy: starter, because: A <b>large</b> refund.}]
      steps: [{id: pay, uses: refund, with: {order: "${{ context.customer }}", euros: "${{ inputs.euros }}"}}]
      """);

  /** A refund of any order but one needs an approval. */
  static final Flow TRACED =
      Flow.parse(
          """
      writ: 1
      name: traced
      inputs: {order: {type: string}}
      policy:
        trust: {orders: [{values: [A-17]}]}
        ask: [{tool: refund, when: "not trusted(input.order, 'orders')", because: The order is unknown.}]
      steps: [{id: pay, uses: refund, with: {order: "${{ inputs.order }}", euros: 5}}]
      """);

  /** It answers with the number of messages so far and the last one. A refund needs an approval. */
  static final Agent CLERK =
      Agent.named("desk")
          .model(ScriptedModel.of("desk", Shop::answer))
          .tools(Tool.once("desk.refund", Order.class, in -> "refunded").askWhen(in -> true));

  static final Flow DESK = CLERK.flow().build();

  /** Its one step awaits a child run of {@link #PICKUP}. */
  static final Flow DELEGATING =
      Flow.builder("delegating").step("hand-over", "delegate", step -> step.with("")).build();

  final List<String> refunded = new CopyOnWriteArrayList<>();
  final Writ writ;
  final WritServer server;
  final Client viewer;
  final Client approver;
  final Client operator;
  final Client rival;
  final Client stranger;

  record Order(String order) {}

  record Refund(String order, BigDecimal euros) {}

  record Query(String query) {}

  Shop() {
    this(Store.inMemory(), settings -> {});
  }

  Shop(Store store, Consumer<WritServer.Builder> settings) {
    this(store, host -> {}, settings);
  }

  Shop(Store store, Consumer<Writ.Builder> host, Consumer<WritServer.Builder> settings) {
    Component[] parts = parts();
    Writ.Builder runtime = Writ.builder().store(store).register(parts);
    host.accept(runtime);
    writ = runtime.build();
    WritServer.Builder builder =
        WritServer.builder(writ)
            .port(0)
            .flows(REFUNDS, PICKUP, STOCKTAKE)
            .replayWith(parts)
            .requestsPerSecond(100_000)
            .token("viewer-token", Caller.of("vera", Role.VIEWER))
            .token("approver-token", Caller.of("ana", Role.APPROVER))
            .token("operator-token", Caller.of("otto", Role.OPERATOR))
            .token("rival-token", Caller.of("rita", Tenant.of("rival"), Role.OPERATOR));
    settings.accept(builder);
    server = builder.start();
    stranger = new Client(server.uri(), Map.of());
    viewer = stranger.with("Authorization", "Bearer viewer-token");
    approver = stranger.with("Authorization", "Bearer approver-token");
    operator = stranger.with("Authorization", "Bearer operator-token");
    rival = stranger.with("Authorization", "Bearer rival-token");
  }

  /** Also offers {@link #GOODWILL}. Sam, Sue and Sid are supervisors, and Sam is an operator. */
  static Shop withSupervisors() {
    return withSupervisors(Store.inMemory(), host -> {});
  }

  static Shop withSupervisors(Store store, Consumer<Writ.Builder> host) {
    List<String> supervisor = List.of("supervisor");
    return new Shop(
        store,
        host,
        server ->
            server
                .flows(GOODWILL)
                .token("sam", Caller.of("sam", Role.OPERATOR).withApproverRoles(supervisor))
                .token("sue", Caller.of("sue", Role.APPROVER).withApproverRoles(supervisor))
                .token("sid", Caller.of("sid", Role.APPROVER).withApproverRoles(supervisor)));
  }

  static Shop withSessions() {
    return new Shop(Store.inMemory(), server -> server.flows(DESK));
  }

  private static Message answer(ModelRequest request) {
    String said = request.messages().get(request.messages().size() - 1).text();
    return said.equals("refund")
        ? Message.assistant(
            "", List.of(new RequestedCall("c", "desk_refund", "{\"order\": \"A-17\"}")))
        : Message.assistant(request.messages().size() + ": " + said, List.of());
  }

  Client as(String token) {
    return stranger.with("Authorization", "Bearer " + token);
  }

  /** Sam starts it. */
  Run goodwill(String id, String customer, int euros) {
    as("sam")
        .post(
            "/runs",
            "{'flow': 'goodwill', 'id': '%s', 'inputs': {'euros': %s}, 'context': {'customer': '%s'}}"
                .formatted(id, euros, customer))
        .ok();
    return settled(id);
  }

  private Component[] parts() {
    Tool<Order> find =
        Tool.read(
            "orders.find",
            Order.class,
            in -> Map.of("order", in.order(), "item", "Glass teapot", "note", MARKUP));
    Claim claim =
        Claim.of("c1", "A damaged teapot is refunded in full.", new BigDecimal("0.9"))
            .citing(TERMS, "arrive damaged are refunded in full");
    Model model =
        ScriptedModel.of(
            "main",
            List.of(
                Map.of(
                    "text",
                    "I will look at the order first.",
                    "calls",
                    List.of(Map.of("name", "orders_find", "arguments", Map.of("order", "A-17")))),
                Json.object().with("claims", List.of(claim)).toString()));
    return new Component[] {
      CLERK,
      Step.of(
          "delegate",
          String.class,
          (in, step) -> step.await(step.start(PICKUP, Map.of()), JsonValue.class)),
      Agent.named("assessor")
          .model(model)
          .instructions("Decide whether the returns policy covers the complaint. Cite it.")
          .tools(find)
          .returns(Json.parse("{\"type\": \"object\"}")),
      Tool.read(
          "terms.search",
          Query.class,
          in -> in.query().equals("returns") ? Map.of("evidence", List.of(TERMS)) : 12),
      Tool.once(
          "refund",
          Refund.class,
          in -> {
            refunded.add(in.order());
            if (in.order().startsWith("LOST")) {
              throw new IOException("The bank closed the connection.");
            }
            return Map.of("id", "R-" + in.order());
          }),
      Tool.once("refund.undo", Order.class, in -> refunded.remove(in.order())),
      Tool.of(
          "letters.write",
          EffectKind.IDEMPOTENT,
          Order.class,
          (in, call) ->
              call.artifact(
                  "out/letter \"1\".html",
                  new ByteArrayInputStream(MARKUP.getBytes(StandardCharsets.UTF_8)))),
      Tool.once(
          "mail.send",
          Order.class,
          in -> {
            if (in.order().startsWith("MUTE")) {
              throw ToolException.notApplied("The customer has no address.");
            }
            return "sent";
          })
    };
  }

  Run refund(String id, String order, int euros) {
    return writ.start(REFUNDS, RunId.of(id), Map.of("order", order, "euros", euros)).await();
  }

  Run settled(String id) {
    return writ.run(RunId.of(id)).await();
  }

  @Override
  public void close() {
    server.close();
    writ.close();
  }
}
