"""Harvest and speed of `agrisearch crawl` on testweb.py, each time in a new, untrained workspace.

    python benchmarks/crawl.py ../shared/data [--seeds 1 2 3] [--strategies best-first fish breadth-first]

Harvest is farm articles per request, by the test web's own log. Pages a second is for the whole command,
start-up and indexing included; the figure per CPU second is the one to trust on a busy machine.
"""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from agrisearch import Workspace
from agrisearch.crawler.plan import Strategy

BUDGET = 1000


def free_port() -> int:
    with socket.create_server(("127.0.0.2", 0)) as probe:
        return int(probe.getsockname()[1])


def children_cpu() -> float:
    times = psutil.Process().cpu_times()
    return float(times.children_user + times.children_system)


def measure(data: Path, seed: int, strategy: str, folder: Path) -> dict[str, float]:
    workspace = Workspace.create(folder / "workspace")
    workspace.ontology.current()
    workspace.close()

    def testweb(action: str) -> list[str]:
        tool, documents = data.parent / "tools" / "testweb.py", data / "topics" / "agriculture.jsonl"
        options = ["--log", folder / "hits.log", "--port", port, "--seed", seed]
        return [sys.executable, *map(str, [tool, action, documents, *options])]

    port = free_port()
    with subprocess.Popen(testweb("serve"), stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert server.stdout
            seeds = server.stdout.readline().split()
            if not seeds:  # With no URL, the command would crawl the real sources.
                sys.exit("testweb.py did not start.")
            crawl = [sys.executable, "-m", "agrisearch", "-w", str(workspace.folder), "crawl", *seeds]
            crawl += ["--max-pages", str(BUDGET), "--strategy", strategy]
            started, cpu = time.perf_counter(), children_cpu()
            subprocess.run(
                [*crawl, "--delay=0", "--allow-private", "--no-vectors"],
                check=True,
                stdout=subprocess.DEVNULL,
            )
            seconds, cpu = time.perf_counter() - started, children_cpu() - cpu
        finally:
            server.kill()
    score: dict[str, float] = json.loads(subprocess.check_output(testweb("score")))
    return score | {"per_second": score["requests"] / seconds, "per_cpu_second": score["requests"] / cpu}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--strategies", nargs="+", type=Strategy, default=list(Strategy))
    arguments = parser.parse_args()
    print("| Strategy | Seed | Harvest | Requests | Repeats | Forbidden | Pages a second | A CPU second |")
    print("|---|---|---|---|---|---|---|---|")
    for strategy in arguments.strategies:
        for seed in arguments.seeds:
            with tempfile.TemporaryDirectory() as folder:
                found = measure(arguments.data.resolve(), seed, strategy, Path(folder))
            counts = " | ".join(str(found[name]) for name in ("harvest", "requests", "repeats", "forbidden"))
            speeds = f"{found['per_second']:.0f} | {found['per_cpu_second']:.0f}"
            print(f"| {strategy} | {seed} | {counts} | {speeds} |", flush=True)


if __name__ == "__main__":
    main()
