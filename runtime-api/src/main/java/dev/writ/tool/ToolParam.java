package dev.writ.tool;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Names or describes a parameter of a {@link ToolMethod}. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface ToolParam {
  /**
   * Its name in the input. The default is its own, which a class keeps only if it was compiled with
   * {@code -parameters}.
   */
  String name() default "";

  /** What it means, for a model. */
  String description() default "";
}
