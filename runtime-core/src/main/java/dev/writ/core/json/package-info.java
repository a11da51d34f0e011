/** JSON text, Java types and JSON Schema. The only package that sees the libraries behind them. */
@NullMarked
package dev.writ.core.json;

import org.jspecify.annotations.NullMarked;
