"""Each documented way to run the packages."""

import json
import shlex
import shutil
from pathlib import Path

from world import NAME, VERSION, World, documented

NATIVE_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


class Runners(World):
    def test_uvx(self) -> None:
        self.works_through(documented("uvx "))
        self.output("uv cache clean")
        self.outlasts_its_cache()

    def test_npx(self) -> None:
        self.works_through(documented("npx "))
        variables = self.output(f"{documented('npx ')} statusline --wrap /usr/bin/env")
        self.assertIn("\nnpm_config_audit=", f"\n{variables}")
        self.assertNotRegex(variables, "npm_config_(yes|package|offline|prefix)=")
        shutil.rmtree(self.home / ".npm")
        self.outlasts_its_cache()

    def test_uv_tool_install(self) -> None:
        self.output(documented("uv tool install "))
        self.works_through(NAME)
        self.assertFalse((self.home / ".local/share" / NAME).exists())

    def test_npm_install(self) -> None:
        self.output(documented("npm install "))
        self.works_through(NAME)
        self.assertFalse((self.home / ".local/share" / NAME).exists())

    def works_through(self, command: str) -> None:
        self.assertNotEqual(self.shell("command -v cargo || command -v rustc").returncode, 0)
        self.assertEqual(self.output(f"{command} --version"), f"{NAME} {VERSION}")
        self.first_handover(command)
        self.passes_input_and_exit_codes(command)
        self.proves_and_closes_its_tab(command)
        self.output(f"{command} install claude --hooks")
        self.assertIn(Path(self.hook()[0]).read_bytes()[:4], NATIVE_STARTS)

    def passes_input_and_exit_codes(self, command: str) -> None:
        wrapped = self.shell(f"{command} statusline --wrap 'cat; echo \"$0 é\" >&2; false'", stdin="from stdin\n")
        self.assertEqual((wrapped.returncode, wrapped.stdout, wrapped.stderr), (1, "from stdin\n", "/bin/sh é\n"))
        self.assertEqual(self.shell(f"{command} --no-such-flag").returncode, 2)
        self.assertEqual(self.shell(f"{command} start --target demo --task Other --backend artifact").returncode, 4)

    def proves_and_closes_its_tab(self, command: str) -> None:
        self.assertEqual(self.shell(f"{command} resolve --self").returncode, 1)
        pane = self.open_pane(f"{command} resolve --self >../handle; echo resolved with $?")
        self.wait_for_text("resolved with 0")
        handle = self.output(f"{command} resolve --backend tmux {pane}")
        self.assertEqual((self.root / "handle").read_text().strip(), handle)

        before = set(self.panes())
        source = self.open_pane(f"{command} start --target last=demo --task Leave --run-id leaving --close-current")
        self.wait_until("the source to close", lambda: source not in self.panes())
        self.assertLess(before, set(self.panes()))
        # Written once the tab has gone, and with it whatever started the program.
        report = self.project / ".omx/artifacts/leaving/report.json"
        self.wait_until("the report", lambda: json.loads(report.read_text())["source_closed"] is True)

    def hook(self) -> list[str]:
        settings = json.loads((self.home / ".claude/settings.json").read_text())
        return shlex.split(settings["hooks"]["SessionStart"][0]["hooks"][0]["command"])

    def outlasts_its_cache(self) -> None:
        hook = self.hook()
        program = shlex.quote(hook[0])
        self.output(f"{program} ledger send --to claude --action review 'Check the quoting'")
        event = {"hook_event_name": "SessionStart", "session_id": "a", "cwd": str(self.project)}
        self.assertIn("Check the quoting", self.output(shlex.join(hook), stdin=json.dumps(event)))
        self.output(f"{program} uninstall")
        self.assertFalse(Path(hook[0]).exists())
