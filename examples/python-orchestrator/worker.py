#!/usr/bin/env python3
"""A stand-in for real work: it squares the numbers that it is sent, and on `finish` exits with a given status."""

import sys


def main(status: int) -> int:
    print("started", flush=True)
    for line in sys.stdin:
        if line.strip() == "finish":
            break
        print(f"answer: {int(line) ** 2}", flush=True)
    print(f"leaving with {status}")
    return status


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
