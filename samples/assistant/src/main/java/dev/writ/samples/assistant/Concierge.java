package dev.writ.samples.assistant;

import dev.langchain4j.service.SystemMessage;

/** The AI Service. It knows nothing of Writ. */
interface Concierge {
  @SystemMessage("You book restaurant tables. Check that there is room first.")
  String chat(String wish);
}
