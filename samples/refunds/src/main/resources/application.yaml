server.address: 127.0.0.1 # The sample authenticates nobody.
bank.folder: target/bank

writ:
  store: duckdb
  duckdb.folder: target/runs

# DuckDB needs no DataSource. These are the names in Boot 3 and in Boot 4.
spring.autoconfigure.exclude: >-
  org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration,
  org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration
---
spring.config.activate.on-profile: postgres # With spring.datasource.url.
spring.autoconfigure.exclude: ""
writ.store: postgres
