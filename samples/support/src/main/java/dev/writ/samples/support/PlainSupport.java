package dev.writ.samples.support;

import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.SystemMessage;
import dev.langchain4j.service.UserMessage;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Service;

/** The same agent on LangChain4j alone. It has no limit, no approval and no recording. */
@Service
public record PlainSupport(Assistant assistant) {
  /** The AI Service. */
  public interface Assistant {
    @SystemMessage("Settle the complaint.")
    String ask(@UserMessage String message, InvocationParameters context);
  }

  /** What the model may do. */
  public record Orders(Shop shop) {
    @Tool("Lists the customer's orders.")
    public List<String> orders(InvocationParameters context) {
      return shop.orders(context.get("customer"));
    }

    @Tool("Says where an order is.")
    public String track(InvocationParameters context, String order) {
      return shop.track(context.get("customer"), order);
    }

    @Tool("Pays an order back.")
    public String refund(InvocationParameters context, String order, int euros) {
      return shop.refund(context.get("customer"), order, euros);
    }
  }

  @Bean
  static Assistant support(ChatModel model, Shop shop) {
    return AiServices.builder(Assistant.class).chatModel(model).tools(new Orders(shop)).build();
  }

  public String ask(String customer, String message) {
    return assistant.ask(message, InvocationParameters.from("customer", customer));
  }
}
