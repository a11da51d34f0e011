package dev.writ.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * On a component of a tool's input, or a parameter of a tool's method: a person is asked before
 * each call in which its value, or any of its items, is not in this trust set. Null is not checked.
 *
 * <p>It is found inside nested records, lists, maps and {@code Optional}. The set is the ceiling's,
 * or the root manifest's if the ceiling has none of that name. A run whose tool traces to a set
 * with no source is refused at its start. A Java step checks nothing itself, so a step whose input
 * has this annotation is refused unless one of its tools traces to that set.
 *
 * <p>A deploy never loosens an unfinished run. An argument is traced if it is now or was at the
 * start, and a ceiling's set can only narrow the one that the run began with.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.RECORD_COMPONENT, ElementType.PARAMETER})
public @interface Trusted {

  /** The name of the set. */
  String value();
}
