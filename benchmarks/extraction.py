"""Main text, dates and titles against the pages' own makers: python benchmarks/extraction.py DATA"""

import argparse
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agrisearch.extract.page import Page, PageKind
from agrisearch.extract.reader import extract


def trigrams(text: str) -> Counter[str]:
    text = "".join(text.split())
    return Counter(text[start : start + 3] for start in range(len(text) - 2))


def f1(found: str, expected: str) -> float:
    ours, theirs = trigrams(found), trigrams(expected)
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else 1.0


def extracted(answers: Path) -> Iterator[tuple[dict[str, Any], Page, float]]:
    """Each answer, with its page and the processor's seconds."""
    for line in answers.read_text(encoding="utf-8").split("\n"):
        if line:
            row = json.loads(line)
            body = (answers.parent / row["file"]).read_bytes()
            start = time.process_time()
            page = extract(body, key=row["file"], url=f"http://example.cn/{row['file']}")
            yield row, page, time.process_time() - start


def same_title(found: str, expected: str) -> bool:
    """A title counts with or without the site's name before or after it."""
    found, expected = "".join(found.split()), "".join(expected.split())
    return found.startswith(expected) or found.endswith(expected)


def report(answers: Path, show_misses: bool) -> None:
    results = list(extracted(answers))
    checks: dict[str, list[bool]] = {"articles": [], "dates": [], "titles": []}
    scores = []
    for row, page, _ in results:
        document = page.document
        passed = {"articles": page.kind is PageKind.ARTICLE}
        if row.get("date"):
            passed["dates"] = str(document.date) == row["date"]
        if row.get("title"):
            passed["titles"] = same_title(document.title, row["title"])
        for name, right in passed.items():
            checks[name].append(right)
        scores.append(f1(document.text, row["text"]))
        if show_misses and (scores[-1] < 0.9 or not all(passed.values())):
            print(row["file"], f"{scores[-1]:.2f}", page.kind, document.date, row.get("date"), document.title)
    times = [1000 * seconds for *_, seconds in results]
    counts = ", ".join(f"{name} {sum(right)} of {len(right)}" for name, right in checks.items() if right)
    print(
        f"{answers.parent.name}: main-text F1 {statistics.mean(scores):.3f}, {counts}; "
        f"{statistics.median(times):.1f} ms a page (median), {max(times):.0f} ms at most"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the pages that fall short")
    arguments = parser.parse_args()
    report(arguments.data / "pages" / "gold.jsonl", arguments.misses)
    report(arguments.data / "site" / "expected.jsonl", arguments.misses)
