#!/usr/bin/env python3
"""A Writ extension: a ledger in SQLite. docs/extensions.md describes the protocol."""

import json
import os
import sqlite3
import sys

ACCOUNT = {"type": "string"}
CENTS = {"type": "integer"}


def record(**properties):
    return {"type": "object", "required": list(properties), "properties": properties}


TOOLS = {
    "balance": {"effect": "read", "input": record(account=ACCOUNT), "output": record(balance=CENTS)},
    "post": {"effect": "keyed", "input": record(account=ACCOUNT, cents=CENTS), "output": record(balance=CENTS)},
}


class Refused(Exception):
    """The call failed, and nothing changed."""


def total(ledger, account):
    return ledger.execute("SELECT coalesce(sum(cents), 0) FROM entries WHERE account = ?", (account,)).fetchone()[0]


def balance(path, given, _key):
    if not os.path.exists(path):
        return 0
    return total(sqlite3.connect(path), given["account"])


def post(path, given, key):
    """Stores the key with the entry, so a call that is sent again gets the first answer."""
    ledger = sqlite3.connect(path, timeout=60)
    ledger.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, account TEXT, cents INT, balance INT)")
    with ledger:
        ledger.execute("BEGIN IMMEDIATE")
        known = ledger.execute("SELECT balance FROM entries WHERE key = ?", (key,)).fetchone()
        if known:
            return known[0]
        after = total(ledger, given["account"]) + given["cents"]
        if after < 0:
            raise Refused(f"The account is {-after} cents short.")
        ledger.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", (key, given["account"], given["cents"], after))
        return after


def answer(message):
    if message["type"] == "hello":
        return {"type": "ready", "protocol": 1, "tools": TOOLS}
    tool = {"balance": balance, "post": post}[message["tool"]]
    try:
        result = tool(os.environ["LEDGER"], message["input"], message["idempotencyKey"])
    except Refused as refusal:
        return {"type": "error", "message": str(refusal), "changed": False}
    return {"type": "result", "output": {"balance": result}}


# Any other exception ends the program with no answer, which tells Writ that the outcome is unknown.
for line in sys.stdin.buffer:
    print(json.dumps(answer(json.loads(line))), flush=True)
