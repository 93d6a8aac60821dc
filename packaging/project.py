"""What every package says of the project, and the platforms that there are packages for."""

import platform
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NAME = "handover-display"


class Refusal(Exception):
    """What is wrong, and its remedy."""


@dataclass(frozen=True)
class Platform:
    """`system` and `cpu` are npm's words."""

    target: str
    system: str
    cpu: str

    @property
    def npm_package(self) -> str:
        return f"{NAME}-{self.system}-{self.cpu}"

    @property
    def archive_folder(self) -> str:
        return f"{NAME}-{self.target}"


PLATFORMS = {
    each.target: each
    for each in (
        Platform("aarch64-apple-darwin", "darwin", "arm64"),
        Platform("x86_64-apple-darwin", "darwin", "x64"),
        Platform("aarch64-unknown-linux-gnu", "linux", "arm64"),
        Platform("x86_64-unknown-linux-gnu", "linux", "x64"),
    )
}


def this_platform() -> Platform:
    cpu = {"x86_64": "x64", "aarch64": "arm64", "arm64": "arm64"}.get(platform.machine())
    for each in PLATFORMS.values():
        if (each.system, each.cpu) == (platform.system().lower(), cpu):
            return each
    raise Refusal(f"there are no packages for {platform.system()} on {platform.machine()}: name one with --target")


@dataclass(frozen=True)
class Project:
    version: str
    description: str
    licence: str
    keywords: list[str]
    repository: str | None

    @classmethod
    def read(cls, repository: str | None) -> "Project":
        # It is written into Ruby, JSON and mail headers as it is.
        if repository is not None and not re.fullmatch(r"https://[\w.:-]+(/[\w.-]+)+", repository, re.ASCII):
            raise Refusal(f"{repository!r} is not a repository's address: give it as https://HOST/OWNER/NAME")
        shared = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]
        command = tomllib.loads((ROOT / "crates/cli/Cargo.toml").read_text("utf-8"))["package"]
        return cls(shared["version"], command["description"], shared["license"], shared["keywords"], repository)
