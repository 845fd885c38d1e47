"""Saved runs: run.json and records.jsonl are the truth, and all else is derived from them."""

from anek.store.folders import (
    HEADER_FILE,
    LABELS_FILE,
    RECORDS_FILE,
    TRIES_FOLDER,
    find_run,
    is_running,
    list_runs,
    new_run_id,
    now,
    runs_under,
)
from anek.store.header_file import load_header, without_secrets
from anek.store.labels import add_label, load_labels, remove_label
from anek.store.record_file import load_run, read_records, was_cut_short
from anek.store.reference_file import read_reference, write_reference
from anek.store.writer import RunWriter
