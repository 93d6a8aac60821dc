"""Calls methods of one libtmux pane for the benchmark, and times them.

usage: libtmux_peer.py BENCHMARK_SOCKET TMUX_SOCKET PANE_ID
"""

import json
import socket
import sys
import time

# It is installed with the peers, where the type checker does not look.
import libtmux  # type: ignore[import-not-found]


def main() -> None:
    benchmark_socket, tmux_socket, pane_id = sys.argv[1:]
    pane = libtmux.Server(socket_path=tmux_socket).panes.get(pane_id=pane_id)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(benchmark_socket)
        for line in connection.makefile(encoding="utf-8"):
            name, arguments = json.loads(line)
            method = getattr(pane, name)
            started, clock = time.time_ns(), time.perf_counter_ns()
            lines = method(**arguments)
            elapsed = time.perf_counter_ns() - clock
            reply = {"started_ns": started, "elapsed_ns": elapsed, "text": "\n".join(lines or [])}
            connection.sendall(json.dumps(reply).encode() + b"\n")


if __name__ == "__main__":
    main()
