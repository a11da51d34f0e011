package dev.writ.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks an interface that hosts call and <b>must not implement</b>. Any release may add abstract
 * methods to it, and a method that takes one accepts only those that Writ made. It would be sealed,
 * if an interface could permit a class of another module.
 *
 * <p>An interface that is neither marked nor sealed is for hosts to implement, and gains only
 * default methods.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface ImplementedByWrit {}
