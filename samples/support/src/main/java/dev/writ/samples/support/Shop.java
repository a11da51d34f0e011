package dev.writ.samples.support;

import java.util.List;

/** The application's own code, which both services call. */
public interface Shop {
  List<String> orders(String customer);

  String track(String customer, String order);

  String refund(String customer, String order, int euros);
}
