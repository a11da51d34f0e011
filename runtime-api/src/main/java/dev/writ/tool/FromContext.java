package dev.writ.tool;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a parameter of a {@link ToolMethod} the value of that name in the run's context. It is no
 * part of the input, so no model sees or sets it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface FromContext {
  /** The value's name. The default is the parameter's. */
  String value() default "";
}
