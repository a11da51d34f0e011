package dev.writ.core.event;

/** Something that happened in a run. {@link EventCodec} gives its stored form. */
public sealed interface JournalEvent permits RunEvent, StepEvent, CallEvent {}
