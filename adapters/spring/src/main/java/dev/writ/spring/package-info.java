/**
 * The Spring Boot starter, for Boot 3.5 and 4. See {@link dev.writ.spring.WritAutoConfiguration}.
 */
@NullMarked
package dev.writ.spring;

import org.jspecify.annotations.NullMarked;
