"""Helpers that many tests share."""

import json
import os
import subprocess
import sys


def run_cli(*arguments, check=True, env=None, **options):
    """Run the real command in a process of its own."""
    done = subprocess.run(
        [sys.executable, "-m", "agrisearch", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path
