package dev.writ.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * On a component of the type that a tool {@code returns}: its value, or each of its items, joins
 * this trust set for the rest of the run, unless it only echoes the call's arguments.
 *
 * <p>A tool that stops vouching blocks the unfinished runs that may still call it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Vouches {

  /** The name of the set. */
  String value();
}
