-- The service's own tables, for H2 and PostgreSQL. Writ creates and migrates its own.
CREATE TABLE IF NOT EXISTS customer (
  login VARCHAR PRIMARY KEY,
  chat VARCHAR NOT NULL UNIQUE, -- The session's id. Give the customer a new one after closing it.
  iban VARCHAR NOT NULL
);

CREATE TABLE IF NOT EXISTS receipt (
  digest VARCHAR PRIMARY KEY,
  customer VARCHAR NOT NULL REFERENCES customer
);

CREATE TABLE IF NOT EXISTS payout (
  idempotency_key VARCHAR PRIMARY KEY,
  customer VARCHAR NOT NULL REFERENCES customer,
  receipt VARCHAR NOT NULL,
  euros NUMERIC(11, 2) NOT NULL,
  iban VARCHAR NOT NULL
);

COMMIT;
