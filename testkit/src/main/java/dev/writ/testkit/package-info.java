/** AssertJ assertions that replay a recorded run against today's code. */
@NullMarked
package dev.writ.testkit;

import org.jspecify.annotations.NullMarked;
