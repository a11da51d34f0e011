open module com.example.shop.test {
  requires com.example.shop;
  requires dev.writ.models;
  requires dev.writ.server;
  requires dev.writ.testkit;
  requires java.net.http;
  requires jdk.httpserver;
  requires org.assertj.core;
  requires org.junit.jupiter.api;
}
