package dev.writ.core.verify;

import dev.writ.core.document.TextForm;
import dev.writ.verify.Subject;

/** A subject as the engine gives it to every rule, with what a rule that is an expression needs. */
public interface RunSubject extends Subject {
  /** The form in which the run compares text. */
  TextForm textForm();
}
