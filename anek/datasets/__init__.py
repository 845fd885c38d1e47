"""The rows of an outline, from a JSONL, CSV or YAML file."""

from anek.datasets.loading import SUFFIXES, load_dataset
from anek.datasets.rows import Dataset, ListedText, Row, column_key
