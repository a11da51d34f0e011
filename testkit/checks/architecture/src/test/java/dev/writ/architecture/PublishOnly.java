package dev.writ.architecture;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import java.util.HashSet;
import java.util.Set;

/** Holds every type that a caller can see in a class, type arguments included, to a predicate. */
final class PublishOnly extends ArchCondition<JavaClass> {
  private final DescribedPredicate<JavaClass> allowed;

  PublishOnly(DescribedPredicate<JavaClass> allowed) {
    super("publish only %s", allowed.getDescription());
    this.allowed = allowed;
  }

  @Override
  public void check(JavaClass type, ConditionEvents events) {
    if (!isPublished(type)) {
      return;
    }
    Set<JavaType> seen = new HashSet<>(type.getInterfaces());
    type.getSuperclass().ifPresent(seen::add);
    seen.addAll(type.getTypeParameters());
    type.getMembers().stream()
        .filter(PublishOnly::isVisible)
        .forEach(member -> seen.addAll(member.getAllInvolvedRawTypes()));
    type.getCodeUnits().stream()
        .filter(PublishOnly::isVisible)
        .forEach(code -> seen.addAll(code.getExceptionTypes()));
    seen.stream()
        .flatMap(generic -> generic.getAllInvolvedRawTypes().stream())
        .filter(raw -> !raw.isPrimitive() && !allowed.test(raw))
        .forEach(
            raw ->
                events.add(
                    SimpleConditionEvent.violated(
                        type, type.getName() + " publishes " + raw.getName())));
  }

  static boolean isPublished(JavaClass type) {
    return isVisible(type) && type.getEnclosingClass().map(PublishOnly::isPublished).orElse(true);
  }

  private static boolean isVisible(HasModifiers element) {
    return element.getModifiers().contains(JavaModifier.PUBLIC)
        || element.getModifiers().contains(JavaModifier.PROTECTED);
  }
}
