package dev.writ.tool;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method a tool, for {@link Tools#of}. Its parameters are the tool's input, and one of the
 * type {@link ToolCall} gets the call. Their constraints are checked before any rule sees the call.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface ToolMethod {
  /** What a repeat of the call would do. Choose {@code ONCE} when unsure. */
  EffectKind kind();

  /** The tool's name. The default is the method's. */
  String name() default "";

  /** What the tool does, for the models that may call it. */
  String description() default "";

  /** The parameters that are the write's {@linkplain Tool#businessKey business key}. */
  String[] businessKey() default {};

  /** The exceptions that show that {@linkplain Tool#notAppliedOn nothing happened}. */
  Class<? extends Exception>[] notAppliedOn() default {};
}
