#!/usr/bin/env python3
"""Runs five workers in visible tabs, gives each a follow-up, and reports their answers, logs and exit codes.

Usage: orchestrator.py FOLDER. Kill it at any moment and run it again: no worker starts twice, and no exit code is lost.
"""

import hashlib
import json
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

WORKER = Path(__file__).resolve().with_name("worker.py")
WORKERS = 5


class Failed(Exception):
    """The command's error, whose `kind` is one of a fixed set."""

    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(f"{error['message']}: {error['hint']}" if error.get("hint") else error["message"])
        self.kind: str = error["kind"]


def display(*words: str) -> Any:
    """Runs a verb and returns its result. Exit 1 with no error is a result too: a worker that failed."""
    ran = subprocess.run(["handover-display", "--json", *words], capture_output=True, text=True, check=False)
    last_line = ran.stderr.rstrip().rpartition("\n")[2]
    if ran.returncode != 0 and last_line.startswith("{"):
        raise Failed(json.loads(last_line)["error"])
    return json.loads(ran.stdout)


@dataclass
class Job:
    number: int
    tab: str
    log: str
    answer: int | None = None
    has_ended: bool = False
    exit_code: int | None = None


def load(record: Path) -> list[Job]:
    if record.exists():
        return [Job(**job) for job in json.loads(record.read_text())]
    # A tab's name holds across projects, so each folder has its own.
    prefix = hashlib.sha256(bytes(record)).hexdigest()[:6]
    return [Job(n, f"worker-{n}-{prefix}", str(record.with_name(f"worker-{n}.log"))) for n in range(WORKERS)]


def save(record: Path, jobs: list[Job]) -> None:
    draft = record.with_suffix(".new")
    draft.write_text(json.dumps([asdict(job) for job in jobs]))
    draft.replace(record)


def start(job: Job) -> None:
    """Starts the worker, unless it runs already or has exited."""
    flags = ["--name", job.tab, "--keep-exited", "--log", job.log, "--cwd", str(Path(job.log).parent)]
    opened = display("open", *flags, "--", sys.executable, str(WORKER), str(job.number))
    print("found" if opened["reused"] else "started", job.tab, flush=True)


def follow_up(job: Job) -> int:
    """Asking twice does no harm here, and an earlier answer is never taken for this one."""
    reply = display("send", job.tab, str(job.number + 10), "--expect", r"answer: (\d+)$")
    return int(reply["groups"][0])


def unless(kinds: set[str], *words: str) -> None:
    """Runs a verb that an earlier run of this program may have made needless."""
    try:
        display(*words)
    except Failed as failure:
        if failure.kind not in kinds:
            raise


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / "jobs.json"
    jobs = load(record)
    unfinished = [job for job in jobs if not job.has_ended]
    for job in unfinished:
        start(job)
    for job in (job for job in unfinished if job.answer is None):
        job.answer = follow_up(job)
        save(record, jobs)
        print("answered", job.tab, flush=True)
    for job in unfinished:
        unless({"refused", "gone"}, "send", job.tab, "finish")
        print("dismissed", job.tab, flush=True)

    if unfinished:
        waited = display("wait", *(f"--tab={job.tab}" for job in unfinished))
        for job, tab in zip(unfinished, waited["tabs"], strict=True):
            job.has_ended, job.exit_code = True, tab["exit_code"]
        save(record, jobs)
    for job in jobs:
        unless({"invalid_input"}, "close", "--forget", job.tab)
        print("closed", job.tab, flush=True)
    print(json.dumps([{"answer": job.answer, "exit_code": job.exit_code, "log": job.log} for job in jobs]))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(Path(sys.argv[1]).resolve())
    except Failed as failure:
        sys.exit(f"error: {failure}")
