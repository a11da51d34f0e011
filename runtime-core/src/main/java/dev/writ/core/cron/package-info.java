/** Reads cron expressions, and works out their times. It has no clock and no store. */
@NullMarked
package dev.writ.core.cron;

import org.jspecify.annotations.NullMarked;
