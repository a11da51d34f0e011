package dev.writ.postgres;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.sql.SQLException;
import java.util.List;

/**
 * The tables, as the migrations that build them in the connections' current schema.
 *
 * @param migrations SQL scripts; a store is in format N when the first N have been applied
 */
record Format(List<String> migrations) {
  /**
   * Only ever add to this list. Nodes of the version before may still be running, so a script must
   * either suit them or stop their writes.
   *
   * <p>A node of format 1 would leave a run's index behind its events. Each of its writes adds an
   * entry with no {@code format}, and so fails on a constraint whose name tells the operator why.
   *
   * <p>Every commit changes a table that has the trigger {@code writ_synchronous}, which raises a
   * weaker {@code synchronous_commit} for that transaction alone. This costs no round trip, leaves
   * the connection as it was, and covers the scheduler's statements too.
   *
   * <p>{@link MeterTables} explains the tables and functions of meters, and {@link RunSearch} the
   * tallies of waiting runs.
   */
  static final Format CURRENT =
      new Format(
          List.of(
              """
      CREATE TABLE writ_format (version integer NOT NULL);
      INSERT INTO writ_format VALUES (0);
      CREATE TABLE writ_keyring (mark text NOT NULL, keys text NOT NULL);

      CREATE TABLE writ_runs (
        run bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        tenant text COLLATE "C" NOT NULL, id text COLLATE "C" NOT NULL,
        flow text NOT NULL, status text NOT NULL,
        started timestamptz NOT NULL, updated timestamptz NOT NULL,
        entries bigint NOT NULL, purged boolean NOT NULL DEFAULT false,
        UNIQUE (tenant, id)) WITH (fillfactor = 80);
      CREATE INDEX writ_runs_by_tenant ON writ_runs (tenant, started DESC, id);
      CREATE INDEX writ_runs_by_status ON writ_runs (status, started DESC);
      CREATE TABLE writ_entries (
        run bigint NOT NULL, sequence bigint NOT NULL, time timestamptz NOT NULL,
        type text NOT NULL, step text NOT NULL, body text NOT NULL,
        PRIMARY KEY (run, sequence));

      CREATE TABLE writ_artifacts (
        upload uuid PRIMARY KEY, tenant text COLLATE "C" NOT NULL, address text COLLATE "C",
        size bigint, stored timestamptz NOT NULL,
        UNIQUE (tenant, address));
      CREATE TABLE writ_chunks (
        upload uuid NOT NULL REFERENCES writ_artifacts ON DELETE CASCADE,
        start bigint NOT NULL, bytes bytea NOT NULL,
        PRIMARY KEY (upload, start));

      CREATE TABLE writ_turns (
        task_name text NOT NULL, task_instance text NOT NULL, task_data bytea,
        execution_time timestamptz NOT NULL, picked boolean NOT NULL, picked_by text,
        last_success timestamptz, last_failure timestamptz, consecutive_failures integer,
        last_heartbeat timestamptz, version bigint NOT NULL,
        PRIMARY KEY (task_name, task_instance));
      CREATE INDEX writ_turns_due ON writ_turns (execution_time) WHERE NOT picked;
      CREATE INDEX writ_turns_picked ON writ_turns (picked) WHERE picked;
      """,
              """
      ALTER TABLE writ_runs
        ADD wake bigint, ADD waiting_since bigint, ADD generation bigint, ADD details text, ADD terms jsonb;
      CREATE INDEX writ_runs_by_wake ON writ_runs (wake) WHERE wake IS NOT NULL;
      CREATE INDEX writ_runs_by_wait ON writ_runs (tenant, waiting_since, id) WHERE waiting_since IS NOT NULL;
      CREATE INDEX writ_runs_by_flow_and_wait ON writ_runs (tenant, flow, waiting_since, id) WHERE waiting_since IS NOT NULL;
      CREATE INDEX writ_runs_by_term ON writ_runs USING gin (terms);
      CREATE INDEX writ_runs_unindexed ON writ_runs (started DESC) WHERE terms IS NULL AND NOT purged;
      ALTER TABLE writ_entries ADD format smallint,
        ADD CONSTRAINT the_store_has_format_2_so_upgrade_writ_on_this_node CHECK (format IS NOT NULL) NOT VALID;
      CREATE TABLE writ_reservations (
        run bigint NOT NULL, sequence bigint NOT NULL,
        name text NOT NULL, key text NOT NULL, time timestamptz NOT NULL, amount numeric NOT NULL);
      CREATE INDEX writ_reservations_by_entry ON writ_reservations (run, sequence);
      CREATE TABLE writ_meters (
        meter bigint GENERATED ALWAYS AS IDENTITY,
        tenant text COLLATE "C" NOT NULL, name text COLLATE "C" NOT NULL, key text COLLATE "C" NOT NULL,
        reservations bigint NOT NULL, total numeric NOT NULL, latest bigint NOT NULL,
        origin bigint NOT NULL, height integer NOT NULL,
        PRIMARY KEY (tenant, name, key)) WITH (fillfactor = 80);
      CREATE TABLE writ_sums (
        meter bigint NOT NULL, level integer NOT NULL, slot bigint NOT NULL, amount numeric NOT NULL,
        PRIMARY KEY (meter, level, slot)) WITH (fillfactor = 80);

      -- The slots that together hold all of a meter that is later than a tick.
      -- OFFSET 0 keeps the planner to one range of the index for each level.
      CREATE FUNCTION writ_later(m writ_meters, tick bigint)
        RETURNS TABLE (level integer, slot bigint, amount numeric) LANGUAGE sql STABLE AS $$
        SELECT s.* FROM generate_series(0, 8) l, LATERAL (
          SELECT s.level, s.slot, s.amount FROM writ_sums s
          WHERE s.meter = m.meter AND s.level = l AND s.slot > (tick >> 6 * l) AND s.slot <= ((tick >> 6 * l) | 63)
          OFFSET 0) s
        WHERE l < m.height AND tick < m.latest
        UNION ALL SELECT m.height, m.origin >> 6 * m.height, m.total
        WHERE (m.origin >> 6 * m.height) > (tick >> 6 * m.height) $$;

      -- Adds reservations to their meters, or takes out those whose sign is -1, and then checks the bounds.
      -- Each statement in it sees what was committed while an earlier one waited for a meter's row.
      -- Its plans outlive the time when the tables were small, so they must not scan.
      CREATE FUNCTION writ_reserve(
          of_tenant text, names text[], keys text[], ticks bigint[], amounts numeric[], signs integer[],
          bound_tenants text[], bound_names text[], bound_keys text[], afters bigint[], maxima numeric[])
        RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
      DECLARE c record; m writ_meters; emptied tid[];
      BEGIN
        FOR c IN
          SELECT name, key, sum(n) AS n, sum(amount) AS amount, min(tick) AS first, max(tick) AS last,
            array_agg(tick) AS ticks, array_agg(amount) AS amounts
          FROM (
            SELECT name, key, tick, sum(sign) AS n, sum(sign * amount) AS amount
            FROM unnest(names, keys, ticks, amounts, signs) AS r (name, key, tick, amount, sign)
            GROUP BY name, key, tick) net
          WHERE n <> 0 OR amount <> 0 GROUP BY name, key ORDER BY name, key
        LOOP
          INSERT INTO writ_meters AS was (tenant, name, key, reservations, total, latest, origin, height)
          VALUES (of_tenant, c.name, c.key, c.n, c.amount, c.last, c.first, 0)
          ON CONFLICT (tenant, name, key) DO UPDATE SET reservations = was.reservations + c.n,
            total = was.total + c.amount, latest = greatest(was.latest, c.last)
          RETURNING * INTO m;
          WHILE m.height < 9 AND (((c.first # m.origin) | (c.last # m.origin)) >> 6 * m.height) <> 0 LOOP
            INSERT INTO writ_sums SELECT m.meter, m.height, m.origin >> 6 * m.height, m.total - c.amount
            WHERE m.total <> c.amount;
            m.height := m.height + 1;
            UPDATE writ_meters SET height = m.height WHERE tenant = m.tenant AND name = m.name AND key = m.key;
          END LOOP;
          IF m.height > 0 THEN
            WITH changed AS (
              INSERT INTO writ_sums AS was SELECT m.meter, l, tick >> 6 * l, sum(amount)
              FROM unnest(c.ticks, c.amounts) AS r (tick, amount), generate_series(0, 8) l
              WHERE l < m.height GROUP BY 2, 3
              ON CONFLICT (meter, level, slot) DO UPDATE SET amount = was.amount + excluded.amount
              RETURNING ctid, amount)
            SELECT array_agg(ctid) INTO emptied FROM changed WHERE amount = 0;
            IF emptied IS NOT NULL THEN
              DELETE FROM writ_sums WHERE ctid = ANY (emptied);
            END IF;
          END IF;
          IF m.reservations = 0 THEN
            DELETE FROM writ_meters WHERE tenant = m.tenant AND name = m.name AND key = m.key;
          END IF;
        END LOOP;
        FOR i IN 1 .. cardinality(maxima) LOOP
          IF maxima[i] < coalesce((
            SELECT CASE WHEN afters[i] IS NULL THEN total ELSE (SELECT sum(amount) FROM writ_later(w, afters[i])) END
            FROM writ_meters w WHERE tenant = bound_tenants[i] AND name = bound_names[i] AND key = bound_keys[i]), 0)
          THEN
            RAISE 'A limit has too little left' USING ERRCODE = 'WR001';
          END IF;
        END LOOP;
      END $$;

      CREATE TABLE writ_waiting (
        tally bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, tenant text COLLATE "C" NOT NULL,
        flow text NOT NULL, status text NOT NULL, terms jsonb NOT NULL, runs bigint NOT NULL) WITH (fillfactor = 50);
      CREATE INDEX writ_waiting_by_flow ON writ_waiting (tenant, flow);

      -- Takes a run's old row out of the tallies, and adds its new one.
      -- If another transaction holds a tally, this starts a second one, so that no append waits for it.
      CREATE FUNCTION writ_tally() RETURNS trigger LANGUAGE plpgsql AS $$
      DECLARE c record; free bigint;
      BEGIN
        FOR c IN SELECT tenant, flow, status, sum(sign) AS runs,
            jsonb_path_query_array(terms, '$[*] ? (@ starts with "wait:" || @ starts with "role:")') AS terms
          FROM (SELECT OLD.tenant, OLD.flow, OLD.status, OLD.terms, -1 AS sign WHERE OLD.waiting_since IS NOT NULL
            UNION ALL SELECT NEW.tenant, NEW.flow, NEW.status, NEW.terms, 1 WHERE NEW.waiting_since IS NOT NULL) r
          GROUP BY 1, 2, 3, 5 HAVING sum(sign) <> 0
        LOOP
          SELECT tally INTO free FROM writ_waiting w
          WHERE w.tenant = c.tenant AND w.flow = c.flow AND w.status = c.status AND w.terms = c.terms
          LIMIT 1 FOR UPDATE SKIP LOCKED;
          IF FOUND THEN
            UPDATE writ_waiting SET runs = runs + c.runs WHERE tally = free;
          ELSE
            INSERT INTO writ_waiting (tenant, flow, status, terms, runs) VALUES (c.tenant, c.flow, c.status, c.terms, c.runs);
          END IF;
        END LOOP;
        RETURN NULL;
      END $$;
      CREATE TRIGGER writ_tally_new AFTER INSERT ON writ_runs FOR EACH ROW
        WHEN (NEW.waiting_since IS NOT NULL) EXECUTE FUNCTION writ_tally();
      CREATE TRIGGER writ_tally_changed AFTER UPDATE ON writ_runs FOR EACH ROW
        WHEN (coalesce(OLD.waiting_since, NEW.waiting_since) IS NOT NULL) EXECUTE FUNCTION writ_tally();
      CREATE TRIGGER writ_tally_gone AFTER DELETE ON writ_runs FOR EACH ROW
        WHEN (OLD.waiting_since IS NOT NULL) EXECUTE FUNCTION writ_tally();

      CREATE TABLE writ_deliveries (
        run bigint NOT NULL, sequence bigint NOT NULL, subscriber text NOT NULL,
        PRIMARY KEY (run, sequence, subscriber));
              CREATE INDEX writ_deliveries_by_subscriber ON writ_deliveries (subscriber);
      CREATE UNLOGGED TABLE writ_text (
                tenant text COLLATE "C" NOT NULL,
                id text COLLATE "C" NOT NULL,
                intent bigint NOT NULL,
                start bigint NOT NULL,
                body text NOT NULL,
                added timestamptz NOT NULL);
              CREATE INDEX writ_text_by_intent ON writ_text (tenant, id, intent, start);
              CREATE TABLE writ_status (generation bigint NOT NULL, phase text NOT NULL, move text NOT NULL);
      CREATE TABLE writ_nodes (name text PRIMARY KEY, expires timestamptz NOT NULL, description text NOT NULL);
      CREATE FUNCTION writ_commit_synchronously() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN PERFORM pg_catalog.set_config('synchronous_commit', 'on', true); RETURN NULL; END $$;
      DO $$ DECLARE name text; BEGIN
        FOREACH name IN ARRAY ARRAY['writ_format', 'writ_status', 'writ_keyring', 'writ_runs', 'writ_artifacts', 'writ_turns', 'writ_nodes'] LOOP
          EXECUTE format('CREATE TRIGGER writ_synchronous BEFORE INSERT OR UPDATE OR DELETE ON %I FOR EACH STATEMENT
            WHEN (current_setting(''synchronous_commit'') NOT IN (''on'', ''remote_apply''))
            EXECUTE FUNCTION writ_commit_synchronously()', name);
        END LOOP;
      END $$;

      CREATE TABLE writ_inbox (
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        tenant text COLLATE "C" NOT NULL, id text COLLATE "C" NOT NULL, body text NOT NULL,
        claimed_until timestamptz NOT NULL DEFAULT '-infinity', refused text);
      CREATE INDEX writ_inbox_by_run ON writ_inbox (tenant, id);
      CREATE TRIGGER writ_synchronous BEFORE INSERT ON writ_inbox FOR EACH STATEMENT
        WHEN (current_setting('synchronous_commit') NOT IN ('on', 'remote_apply'))
        EXECUTE FUNCTION writ_commit_synchronously();
      """));

  /** The letters of "writ", as the key of an advisory lock. */
  private static final long LOCK = 0x77726974L;

  /**
   * Applies what the database lacks, in the caller's transaction. Nodes that start together queue.
   */
  int migrate(Sql sql) throws SQLException {
    int version = versionOf(sql);
    if (version < migrations.size()) {
      sql.query("SELECT pg_advisory_xact_lock(?)", row -> true, LOCK);
      version = versionOf(sql);
    }
    if (version > migrations.size()) {
      throw new WritException(
          ErrorCode.STORE_TOO_NEW,
          "The PostgreSQL store was written by a later version of Writ: it has format %s, and this one reads up to %s. Upgrade Writ to open it."
              .formatted(version, migrations.size()));
    }
    while (version < migrations.size()) {
      sql.execute(migrations.get(version++));
      sql.update("UPDATE writ_format SET version = ?", version);
    }
    return version;
  }

  /** Whether the database holds a store that lacks a migration. */
  boolean isAheadOf(Sql sql) throws SQLException {
    int version = versionOf(sql);
    return version > 0 && version < migrations.size();
  }

  private static int versionOf(Sql sql) throws SQLException {
    String marker =
        "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'writ_format'";
    if (sql.text(marker).isEmpty()) {
      return 0;
    }
    List<Integer> versions = sql.query("SELECT version FROM writ_format", row -> row.getInt(1));
    if (versions.size() != 1 || versions.get(0) < 1) {
      throw Database.corrupt("writ_format should have one version, and has " + versions);
    }
    return versions.get(0);
  }
}
