"""The licence files that travel in each package."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from project import NAME, ROOT, Platform

LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice)", re.IGNORECASE)


def ours() -> dict[str, bytes]:
    return {name: (ROOT / name).read_bytes() for name in ("LICENSE-APACHE", "LICENSE-MIT")}


def of_program(platform: Platform) -> dict[str, bytes]:
    """Ours, and the notices of the crates that are linked into the program, which their licences ask us to pass on."""
    tree = cargo(
        "tree", "--package", NAME, "--target", platform.target, "--edges=normal,no-proc-macro", "--prefix=none"
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo("metadata", "--format-version=1", "--filter-platform", platform.target))
    crates_by_text: defaultdict[str, list[str]] = defaultdict(list)
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            for text in texts_in(Path(crate["manifest_path"]).parent) or ["The crate has no licence file."]:
                crates_by_text[text].append(f"{crate['name']} {crate['version']} ({crate['license']})")
    sections = ["\n".join(["=" * 80, *crates, "", text, ""]) for text, crates in crates_by_text.items()]
    return ours() | {"THIRD-PARTY-NOTICES": "\n".join(sections).encode()}


def texts_in(folder: Path) -> list[str]:
    files = sorted(path for path in folder.iterdir() if LICENCE_FILE.match(path.name) and path.is_file())
    return [path.read_text("utf-8", "replace").strip() for path in files]


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked", "--color=never"], cwd=ROOT, encoding="utf-8")
