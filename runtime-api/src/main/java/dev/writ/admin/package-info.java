/** Looks after a store: encryption, retention, artifacts, checking and backup. */
@NullMarked
package dev.writ.admin;

import org.jspecify.annotations.NullMarked;
