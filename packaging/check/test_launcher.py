"""The npm launcher adds nothing between its caller and the program."""

import json
import shutil
import signal
import subprocess

from world import NAME, PATIENCE, PLATFORM, World, documented

# A stand-in, since the program ends at its first Ctrl-C and so could not show a second.
COUNTER = """#!/usr/bin/env python3
import os, signal, sys
count = 0
def note(*_):
    global count
    count += 1
    os.write(1, b"interrupted\\n")
signal.signal(signal.SIGINT, note)
os.write(1, f"child of {os.getppid()} with {sys.argv[1:]} in {os.environ['folder']}\\n".encode())
input()
print(f"{count} in all")
"""


class Launcher(World):
    def setUp(self) -> None:
        super().setUp()
        self.output(documented("npm install "))
        self.package = self.home / f".local/lib/node_modules/{NAME}-{PLATFORM}"
        self.program = self.package / "bin" / NAME

    def test_a_signal_to_its_pid_alone_ends_it_as_it_ends_the_program(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            with self.subTest(number.name):
                self.assertEqual(self.end_by(NAME, number), self.end_by(str(self.program), number))

    def end_by(self, program: str, number: signal.Signals) -> int:
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [program, "mcp"], env=self.variables, cwd=self.project, stdin=pipe, stdout=pipe
        ) as server:
            assert server.stdin and server.stdout
            client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
            request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            self.assertIn(b"serverInfo", server.stdout.readline())
            server.send_signal(number)
            code = server.wait(PATIENCE)
            # A program that was left behind would still be reading.
            with self.assertRaises(BrokenPipeError):
                server.stdin.write(b"\n")
                server.stdin.close()
            return code

    def test_ctrl_c_arrives_once_and_arguments_and_variables_unchanged(self) -> None:
        self.program.write_text(COUNTER)
        pane = self.open_pane(f"trap : INT; folder=mine {NAME} '' 'a  b' '*'")
        shell = self.output(f"tmux display-message -p -t {pane} '#{{pane_pid}}'")
        self.wait_for_text(f"child of {shell} with ['', 'a  b', '*'] in mine")
        self.output(f"tmux send-keys -t {pane} C-c")
        self.wait_for_text("interrupted")
        self.output(f"tmux send-keys -t {pane} Enter")
        self.wait_for_text(" in all")
        self.assertIn("\n1 in all", self.screens())

    def test_without_the_platforms_package_it_says_what_to_do(self) -> None:
        shutil.rmtree(self.package)
        ran = self.shell(f"{NAME} --version")
        self.assertEqual((ran.returncode, ran.stdout), (127, ""))
        self.assertIn(f"{NAME}-{PLATFORM} is missing. Install again", ran.stderr)
