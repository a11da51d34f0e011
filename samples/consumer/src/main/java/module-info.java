module com.example.shop {
  requires transitive dev.writ;
  requires dev.writ.duckdb;
  requires jakarta.validation;

  exports com.example.shop;

  opens com.example.shop; // Writ binds and validates its records.
}
