package dev.writ.core.json;

import jakarta.validation.Validation;
import jakarta.validation.Validator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.hibernate.validator.HibernateValidator;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;

/** Checks the Jakarta constraints of a Java value, including those that no schema can express. */
public final class Constraints {
  /** The parameter interpolator has no expression language, so a user's text is never evaluated. */
  private static final Validator VALIDATOR =
      Validation.byProvider(HibernateValidator.class)
          .providerResolver(() -> List.of(new HibernateValidator()))
          .configure()
          .ignoreXmlConfiguration()
          .messageInterpolator(new ParameterMessageInterpolator(Set.of(), Locale.ENGLISH, false))
          .buildValidatorFactory()
          .getValidator();

  private Constraints() {}

  public static List<Violation> check(Object value) {
    return VALIDATOR.validate(value).stream()
        .map(found -> new Violation(found.getPropertyPath().toString(), found.getMessage()))
        .toList();
  }
}
