/** Models and agents, and the SPI that providers implement. */
@NullMarked
package dev.writ.model;

import org.jspecify.annotations.NullMarked;
