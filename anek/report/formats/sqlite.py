"""A SQLite database that gathers runs, for questions that no report answers."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from anek.analysis.results import Results
from anek.records import Turn, Usage
from anek.report.wordings import cause

_APPLICATION_ID = int.from_bytes(b"anek")
_LAYOUT = 2
_WAIT_SECONDS = 60
_USAGE = "input_tokens INTEGER, output_tokens INTEGER, cost_usd REAL"
_TRIAL = "run_id TEXT NOT NULL REFERENCES runs(id), trial_id TEXT NOT NULL"
_TABLES = {
    "runs": f"""id TEXT PRIMARY KEY, started_at TEXT, anek_version TEXT, status TEXT,
        exit_code INTEGER, total INTEGER, passed INTEGER, failed INTEGER, errored INTEGER,
        skipped INTEGER, seconds REAL, voice_model TEXT, judge_model TEXT, {_USAGE}""",
    "gates": """run_id TEXT NOT NULL REFERENCES runs(id), kind TEXT, name TEXT, agent TEXT,
        status TEXT, required REAL, measured REAL, message TEXT""",
    "trials": """run_id TEXT NOT NULL REFERENCES runs(id), id TEXT NOT NULL, feature TEXT,
        scenario TEXT, scenario_id TEXT, path TEXT, line INTEGER, row INTEGER, tags TEXT,
        persona TEXT, agent TEXT, repetition INTEGER, status TEXT, allowed INTEGER,
        rerun_alone INTEGER, fault_source TEXT, fault TEXT, purpose TEXT, follows TEXT,
        cause TEXT, PRIMARY KEY (run_id, id)""",
    "turns": f"""{_TRIAL}, turn INTEGER, intent TEXT, sent TEXT, voice TEXT, reply TEXT,
        complete INTEGER, latency_ms REAL, first_token_ms REAL, waited_ms REAL, {_USAGE},
        session_id TEXT, http_status INTEGER, how TEXT, restarted INTEGER""",
    "backend_calls": f"{_TRIAL}, step INTEGER, request TEXT, status INTEGER, body TEXT",
    "parts": f"{_TRIAL}, turn INTEGER, message INTEGER, kind TEXT, text TEXT, detail TEXT",
    "tool_calls": f"""{_TRIAL}, turn INTEGER, name TEXT, arguments TEXT, result TEXT, error TEXT,
        duration_ms REAL""",
    "spans": f"""{_TRIAL}, turn INTEGER, kind TEXT, name TEXT, start_ms REAL, duration_ms REAL,
        error TEXT, {_USAGE}""",
    "verdicts": f"""{_TRIAL}, step INTEGER, keyword TEXT, text TEXT, line INTEGER, phase TEXT,
        status TEXT, message TEXT, judged INTEGER, confidence REAL, quote TEXT,
        quote_found INTEGER""",
    "scores": f"""{_TRIAL}, turn INTEGER, rubric TEXT, metric TEXT, value REAL, label TEXT,
        low REAL, high REAL, reason TEXT""",
    "failure_labels": f"{_TRIAL}, turn INTEGER, label TEXT, severity TEXT, reason TEXT, quote TEXT",
}

Row = tuple[Any, ...]


def objection_to(path: Path) -> str | None:
    """Why runs cannot be added to that existing database, if there is a reason."""
    try:
        address = f"{path.resolve().as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS)) as database:
            return _objection(database)
    except sqlite3.Error as error:
        return f"cannot be opened: {error}"


def add_to_database(results: Results, path: Path) -> None:
    """In one transaction. A run that is already there is replaced, and the others stay."""
    try:
        with closing(
            sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
        ) as database:
            database.execute("BEGIN IMMEDIATE")
            if objection := _objection(database):
                raise OSError(f"it {objection}")
            _create_tables(database)
            _replace_run(database, results)
            database.execute("COMMIT")
    except sqlite3.Error as error:
        raise OSError(str(error)) from None


def _objection(database: sqlite3.Connection) -> str | None:
    tables, application, layout = database.execute(
        "SELECT (SELECT count(*) FROM sqlite_master), application_id, user_version"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application == _APPLICATION_ID:
        return None if layout <= _LAYOUT else "was made by a later version of anek"
    return "is a database that anek did not make" if tables or application else None


def _create_tables(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA user_version").fetchone() == (1,):
        database.execute("ALTER TABLE turns ADD COLUMN session_id TEXT")
        database.execute("ALTER TABLE turns ADD COLUMN http_status INTEGER")
        database.execute("ALTER TABLE turns ADD COLUMN how TEXT DEFAULT 'typed'")
        database.execute("ALTER TABLE turns ADD COLUMN restarted INTEGER DEFAULT 0")
        database.execute("ALTER TABLE trials ADD COLUMN purpose TEXT DEFAULT 'plan'")
        database.execute("ALTER TABLE trials ADD COLUMN follows TEXT")
        database.execute("ALTER TABLE trials ADD COLUMN cause TEXT")
    database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {_LAYOUT}")
    for table, columns in _TABLES.items():
        database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({' '.join(columns.split())})")
        if columns.startswith(_TRIAL):
            index = f"{table}_by_trial ON {table} (run_id, trial_id)"
            database.execute(f"CREATE INDEX IF NOT EXISTS {index}")


def _replace_run(database: sqlite3.Connection, results: Results) -> None:
    namesake = database.execute(
        "SELECT 1 FROM runs WHERE id = ? AND started_at != ?", (results.id, results.started_at)
    ).fetchone()
    # A job that always passes the same --run-id must not erase its own history.
    run = f"{results.id}@{results.started_at}" if namesake else results.id
    for table in _TABLES:
        key = "id" if table == "runs" else "run_id"
        database.execute(f"DELETE FROM {table} WHERE {key} = ?", (run,))
    for table, row in _rows(results):
        database.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", (run, *row))


def _rows(results: Results) -> Iterator[tuple[str, Row]]:
    """Each row with its table, less its first column, the run's id."""
    allowed = set(results.allowed_failures)
    yield "runs", _run_row(results)
    for g in results.gates:
        yield "gates", (g.kind, g.name, g.agent, g.status, g.limit, g.measured, g.message)
    for t in results.trials:
        which = (t.id, t.feature, t.scenario, t.scenario_id, t.path, t.line, t.row, _json(t.tags))
        fault = (t.fault.source, t.fault.message) if t.fault else (None, None)
        outcome = (t.status, t.id in allowed, t.under_load is not None, *fault)
        more = (t.purpose, t.of, cause(results, t.id))
        yield "trials", (*which, t.persona, t.agent, t.repetition, *outcome, *more)
        for number, turn in enumerate(t.turns, 1):
            yield from ((table, (t.id, number, *row)) for table, row in _turn_rows(turn))
        for number, v in enumerate(t.steps, 1):
            step = (t.id, number, v.keyword.strip(), v.text, v.line, v.phase, v.status)
            yield "verdicts", (*step, v.message, v.judged, v.confidence, v.quote, v.quote_found)
        for index, b in t.backend.items():
            yield "backend_calls", (t.id, index + 1, b.request, b.status, _json(b.body))
        for s in t.scores:
            score = (s.rubric, s.metric, s.value, s.label, s.low, s.high, s.reason)
            yield "scores", (t.id, s.turn, *score)
        for f in t.failures:
            yield "failure_labels", (t.id, f.turn, f.label, f.severity, f.reason, f.quote)


def _turn_rows(t: Turn) -> Iterator[tuple[str, Row]]:
    said = (t.intent, t.sent, t.voice, t.reply, t.complete)
    times = (t.latency_ms, t.first_token_ms, t.waited_ms)
    more = (t.session_id, t.http_status, t.how, t.restarted)
    yield "turns", (*said, *times, *_usage(t.usage), *more)
    for number, message in enumerate(t.messages, 1):
        for part in message.parts:
            detail = part.model_dump(mode="json", exclude_defaults=True)
            text = detail.pop("text", None)
            yield "parts", (number, part.kind, text, _json(detail or None))
    for c in t.tool_calls or ():
        yield "tool_calls", (c.name, _json(c.arguments), _json(c.result), c.error, c.duration_ms)
    for s in t.spans:
        yield "spans", (s.kind, s.name, s.start_ms, s.duration_ms, s.error, *_usage(s.usage))


def _run_row(results: Results) -> Row:
    count = results.summary
    return (
        *(results.started_at, results.anek_version, results.status, results.exit_code),
        *(count.total, count.passed, count.failed, count.errored, count.skipped, results.seconds),
        *(results.models.get("voice"), results.models.get("judge")),
        sum(spend.input_tokens for spend in results.spend),
        sum(spend.output_tokens for spend in results.spend),
        results.cost_usd,
    )


def _usage(usage: Usage | None) -> Row:
    return (usage.input_tokens, usage.output_tokens, usage.cost_usd) if usage else (None,) * 3


def _json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False, default=str)
