package dev.writ.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * On a component of a tool's input, or a parameter of a tool's method: a person is asked before
 * each call in which its value, or any of its items, is not in this trust set. Null is not checked.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.RECORD_COMPONENT, ElementType.PARAMETER})
public @interface Trusted {

  /** The name of the set. */
  String value();
}
