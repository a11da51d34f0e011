claims:
  folder: ./data
  mail:
    from: claims@example.com
    to: supervisors@example.com
    console: http://localhost:${server.port:8080}/writ/ # As the supervisors reach it.

writ:
  store: duckdb # Or postgres, which uses spring.datasource.
  duckdb.folder: ${claims.folder}/runs
  server: {enabled: true, sign-in: /login, sign-out: /logout}

spring:
  # Without WRITE_DELAY=0, H2 would lose its latest commits in a crash.
  datasource.url: jdbc:h2:${claims.folder}/claims;MODE=PostgreSQL;WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE
  sql.init: {mode: always, platform: "${writ.store}"}
  servlet.multipart.max-file-size: 5MB
  mvc.problemdetails.enabled: true

management.health.mail.enabled: false # Mails wait out an outage, so the service stays up.
---
spring.config.activate.on-profile: demo
server.address: 127.0.0.1
claims.folder: ./target/data
demo:
  customers: {ana: DE00100000000001, ben: DE00100000000002}
  supervisors: [sue, sam]
