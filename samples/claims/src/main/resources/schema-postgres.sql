-- Runs before schema.sql, so that nodes which start together create the tables in turn.
BEGIN;
SELECT pg_advisory_xact_lock(hashtext('claims'));
