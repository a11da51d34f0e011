package dev.writ.langchain4j;

import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** What LangChain4j's two kinds of chat model have in common. They share no interface. */
record Chat(
    ChatRequestParameters defaults,
    ModelProvider provider,
    Set<Capability> capabilities,
    Sender sender) {
  interface Sender {
    ChatResponse send(ChatRequest request, ToolCall call) throws IOException, InterruptedException;
  }

  static Chat of(ChatModel model) {
    return new Chat(
        model.defaultRequestParameters(),
        model.provider(),
        model.supportedCapabilities(),
        (request, call) -> Failures.sorted(call, () -> model.chat(request)));
  }

  static Chat of(StreamingChatModel model) {
    return new Chat(
        model.defaultRequestParameters(),
        model.provider(),
        model.supportedCapabilities(),
        (request, call) -> stream(model, request, call));
  }

  private static ChatResponse stream(StreamingChatModel model, ChatRequest request, ToolCall call)
      throws IOException, InterruptedException {
    CompletableFuture<ChatResponse> reply = new CompletableFuture<>();
    try {
      Failures.sorted(
          call,
          () -> {
            model.chat(request, new Handler(reply, call));
            return reply;
          });
      ChatResponse response = reply.get();
      if (response.finishReason() == null) {
        // LangChain4j reports a stream that merely stopped as a complete one.
        throw new IOException("The stream ended before the model had finished.");
      }
      return response;
    } catch (ExecutionException e) {
      return Failures.sorted(
          call,
          () -> {
            throw e.getCause() instanceof RuntimeException thrown
                ? thrown
                : new CompletionException(e.getCause());
          });
    } finally {
      reply.cancel(false);
    }
  }

  /** Passes text on as progress, and stops a stream that nobody waits for any more. */
  private record Handler(CompletableFuture<ChatResponse> reply, ToolCall call)
      implements StreamingChatResponseHandler {
    @Override
    public void onPartialResponse(String text) {
      if (!reply.isDone()) {
        call.progress(text);
      }
    }

    @Override
    public void onPartialResponse(PartialResponse part, PartialResponseContext context) {
      if (reply.isCancelled()) {
        context.streamingHandle().cancel();
      }
      onPartialResponse(part.text());
    }

    @Override
    public void onCompleteResponse(ChatResponse response) {
      reply.complete(response);
    }

    @Override
    public void onError(Throwable error) {
      reply.completeExceptionally(error);
    }
  }
}
