package dev.writ.core.cron;

import static dev.writ.core.document.Errors.misuse;

import com.cronutils.model.Cron;
import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.parser.CronParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Accepts the expressions that mean one thing, whichever scheduler they were written for.
 *
 * <p>cron-utils parses more than it gets right: it reads {@code NOV-FEB} as November and {@code
 * 1,L} as the first, and throws for {@code 31W} once February comes. So each field is first held to
 * a form for which its times are right.
 */
final class CronSyntax {
  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@YEARLY", "0 0 1 1 *",
          "@ANNUALLY", "0 0 1 1 *",
          "@MONTHLY", "0 0 1 * *",
          "@WEEKLY", "0 0 * * 0",
          "@DAILY", "0 0 * * *",
          "@MIDNIGHT", "0 0 * * *",
          "@HOURLY", "0 * * * *");
  private static final String MONTHS = "JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC";
  private static final String WEEKDAYS = "SUN|MON|TUE|WED|THU|FRI|SAT";
  private static final String SIXTY = "[0-5]?\\d";
  private static final String WEEKDAY = "(?:[0-7]|" + WEEKDAYS + ")";
  private static final Pattern RANGE = Pattern.compile("\\b(\\d+)-(\\d+)");

  /** Enough to list every value of every field. Matching a list takes stack for each item. */
  private static final int MAX_LENGTH = 1000;

  private static final int HOUR = 2;
  private static final int DAY_OF_MONTH = 3;
  private static final int MONTH = 4;
  private static final int DAY_OF_WEEK = 5;

  private record Field(String name, String form, String advice) {}

  private static final List<Field> FIELDS =
      List.of(
          new Field("second", listOf(SIXTY), "0 to 59, as in *, 5, 0,30, 10-20 or */15"),
          new Field("minute", listOf(SIXTY), "0 to 59, as in *, 5, 0,30, 10-20 or */15"),
          new Field("hour", listOf("[01]?\\d|2[0-3]"), "0 to 23, as in *, 9, 9,17, 9-17 or */6"),
          new Field(
              "day of the month",
              listOf("0?[1-9]|[12]\\d|3[01]") + "|\\?|LW?|L-(?:[1-9]|1\\d|2[0-7])",
              "1 to 31, as in *, 1, 1,15, 1-7 or */10, or one of L, L-1 to L-27 and LW alone"),
          new Field(
              "month",
              listOf("0?[1-9]|1[0-2]|" + MONTHS),
              "1 to 12 or JAN to DEC, as in *, 1, JAN,JUL, APR-SEP or */3"),
          new Field(
              "day of the week",
              "[*?]|D(?:L|#[1-5])|D(?:-D)?(?:,D(?:-D)?)*".replace("D", WEEKDAY),
              "SUN to SAT or 0 to 7 with no step, as in *, MON-FRI or SAT,SUN, or one day alone as in FRI#2 or FRIL"));

  private CronSyntax() {}

  /** The form of a list of values and ranges, each of which may have a step. */
  private static String listOf(String value) {
    String item = "(?:\\*|(?:%s)(?:-(?:%s))?)(?:/[1-9]\\d?)?".formatted(value, value);
    return item + "(?:," + item + ")*";
  }

  /** The expression as six fields, with numbers for names. */
  static List<String> fields(String written) {
    String text = written.strip().toUpperCase(Locale.ROOT);
    if (text.length() > MAX_LENGTH) {
      throw misuse("It has over %s characters. Use ranges and steps.", MAX_LENGTH);
    }
    List<String> fields =
        new ArrayList<>(List.of(NICKNAMES.getOrDefault(text, text).split("\\s+", -1)));
    if (fields.size() == FIELDS.size() - 1) {
      fields.add(0, "0");
    } else if (fields.size() != FIELDS.size()) {
      throw misuse(
          "Write five fields (minute, hour, day of the month, month, day of the week), six with the second first, or one of @hourly, @daily, @weekly, @monthly and @yearly. There is no field for the year.");
    }
    for (int i = 0; i < fields.size(); i++) {
      Field field = FIELDS.get(i);
      if (!fields.get(i).matches(field.form())) {
        throw misuse("Its %s is '%s'. Use %s.", field.name(), fields.get(i), field.advice());
      }
    }
    checkDays(fields.get(DAY_OF_MONTH), fields.get(DAY_OF_WEEK));
    fields.replaceAll(field -> field.replace('?', '*'));
    fields.set(MONTH, numbered(fields.get(MONTH), MONTHS, 1));
    // Sunday is 7 where it ends a range that another day begins, and otherwise 0.
    fields.set(
        DAY_OF_WEEK,
        numbered(fields.get(DAY_OF_WEEK), WEEKDAYS, 0)
            .replaceAll("(?<!-)7", "0")
            .replaceAll("([1-6])-0", "$1-7"));
    for (int i = 0; i < fields.size(); i++) {
      checkRanges(FIELDS.get(i), fields.get(i));
    }
    return List.copyOf(fields);
  }

  private static void checkDays(String ofMonth, String ofWeek) {
    if (!ofMonth.matches("[*?]") && !ofWeek.matches("[*?]")) {
      throw misuse(
          "It has both a day of the month and a day of the week, of which Unix needs either and Spring both. Make one of them *. MON#1 is the first Monday, and two schedules can cover either day.");
    } else if (ofMonth.equals("?") && ofWeek.matches("(?:.*[,-])?\\d.*")) {
      throw misuse(
          "It may be for Quartz, where day 1 is Sunday, or for Spring, where it is Monday. Name the days, as in MON-FRI.");
    } else if (ofWeek.matches(".*(?:(?:0|7|SUN)-SUN|7-7).*")) {
      throw misuse("A range from Sunday to Sunday may mean one day or all. Write SUN or *.");
    }
  }

  private static String numbered(String field, String names, int first) {
    String text = field;
    int number = first;
    for (String name : names.split("\\|", -1)) {
      text = text.replace(name, Integer.toString(number++));
    }
    return text;
  }

  private static void checkRanges(Field field, String text) {
    for (Matcher range = RANGE.matcher(text); range.find(); ) {
      if (Integer.parseInt(range.group(1)) > Integer.parseInt(range.group(2))) {
        throw misuse(
            "A range of its %s runs backwards. Write it as two, as in 22-23,0-2 or NOV-DEC,JAN-FEB.",
            field.name());
      }
    }
  }

  /** Whether the fields ask for every hour, and do not name some hours of the day. */
  static boolean isEveryHour(List<String> fields) {
    return fields.get(HOUR).matches("(?:\\*|0?0-23)(?:/1)?|0?0/1");
  }

  static Cron parse(List<String> fields) {
    try {
      return new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.SPRING53))
          .parse(String.join(" ", fields));
    } catch (IllegalArgumentException e) {
      throw misuse(
          "%s. A step counts within its field, so every hour is '0 * * * *', not */60.",
          String.valueOf(e.getMessage()));
    }
  }
}
