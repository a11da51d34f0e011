package dev.writ.tool;

record InvocationValue(String tool, Object input) implements Invocation {}
