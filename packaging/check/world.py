"""A throwaway home with the packages in it, a tmux server of its own, and no Rust."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
import unittest
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = Path(os.environ["PACKAGES"])
NAME = "handover-display"
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]["version"]
PLATFORM = f"{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"
TOOLS = ROOT / ".tools/venv/bin"
PATIENCE = 120


def line_of(page: str, start: str) -> str:
    """A command of the manual, for this platform."""
    for line in (ROOT / page).read_text("utf-8").splitlines():
        if line.startswith(start):
            return line.replace("linux-x64", PLATFORM)
    raise AssertionError(f"{page} has no line that starts with {start!r}: fix it, or this check")


def documented(start: str) -> str:
    return line_of("docs/install.md", start).removesuffix(" --version")


FIRST_HANDOVER = line_of("README.md", "cargo run --release -- ").split(" -- ", 1)[1]


class World(unittest.TestCase):
    def setUp(self) -> None:
        # Under /tmp, which keeps tmux's socket path below the 104 bytes that macOS allows.
        self.root = Path(tempfile.mkdtemp(prefix="hd-", dir="/tmp")).resolve()
        self.addCleanup(shutil.rmtree, self.root, ignore_errors=True)
        self.home, self.project = self.root / "a home", self.root / "project"
        for folder in (self.home, self.project, self.root / "bin", self.root / "tmp", self.root / "sockets"):
            folder.mkdir()
        for name in ("sh", "cat", "git", "tmux", "node", "npm", "npx", "uv", "uvx"):
            program = shutil.which(name, path=f"{TOOLS}{os.pathsep}{os.environ['PATH']}")
            (self.root / "bin" / name).symlink_to(program or self.fail(f"{name} is not installed"))
        (self.root / "bin/python3").symlink_to(Path(sys.executable).resolve())
        self.variables = {
            "HOME": str(self.home),
            "PATH": f"{self.home}/.local/bin:{self.root}/bin",
            "TMPDIR": f"{self.root}/tmp",
            "TMUX_TMPDIR": f"{self.root}/sockets",
            "XDG_RUNTIME_DIR": f"{self.root}/sockets",
            "CMUX_SOCKET_PATH": f"{self.root}/sockets/cmux.sock",
            "SHELL": "/bin/sh",
            "TERM": "xterm",
            "UV_PYTHON_DOWNLOADS": "never",
            "npm_config_prefix": f"{self.home}/.local",
            "npm_config_update_notifier": "false",
            "npm_config_audit": "false",
        }
        shutil.copytree(PACKAGES, self.project / "dist")
        self.output("git init --quiet --initial-branch=main")
        self.output("tmux -f /dev/null new-session -d -x 200 -y 50 cat")
        self.addCleanup(self.shell, "tmux kill-server")

    def shell(self, line: str, stdin: str = "") -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            ["/bin/sh", "-c", line],
            input=stdin,
            env=self.variables,
            cwd=self.project,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
        )

    def output(self, line: str, stdin: str = "") -> str:
        ran = self.shell(line, stdin)
        self.assertEqual(ran.returncode, 0, ran)
        return ran.stdout.strip()

    def open_pane(self, line: str) -> str:
        """Runs a shell line in a new tab, which stays after it."""
        self.variables["LINE"] = f"{line}; exec cat"
        return self.output("""tmux new-window -P -F '#{pane_id}' -c "$PWD" /bin/sh -c "$LINE" """)

    def screens(self) -> str:
        return "\n".join(self.shell(f"tmux capture-pane -p -J -t {pane}").stdout.strip() for pane in self.panes())

    def panes(self) -> list[str]:
        return self.output("tmux list-panes -a -F '#{pane_id}'").split()

    def wait_until(self, what: str, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            if time.monotonic() > deadline:
                self.fail(f"waited in vain for {what}:\n{self.screens()}")
            time.sleep(0.05)

    def wait_for_text(self, text: str) -> None:
        self.wait_until(repr(text), lambda: text in self.screens())

    def first_handover(self, command: str) -> None:
        self.assertIn("Handover complete", self.output(f"{command} {FIRST_HANDOVER}"))
        self.wait_for_text("This is the demo receiver")
