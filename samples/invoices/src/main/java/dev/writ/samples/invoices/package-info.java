/**
 * A host whose agent pays invoices into a ledger. {@link dev.writ.samples.invoices.Payables} is the
 * application, and {@link dev.writ.samples.invoices.Demo} takes it through a crash.
 */
@NullMarked
package dev.writ.samples.invoices;

import org.jspecify.annotations.NullMarked;
