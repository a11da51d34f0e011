deny: ["tool:pay"]
