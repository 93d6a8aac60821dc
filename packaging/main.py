"""Builds the packages of handover-display. It publishes nothing."""

import argparse
import subprocess
import sys
from pathlib import Path

import binary
import formats
import licences
import release
from project import PLATFORMS, ROOT, Platform, Project, Refusal, this_platform


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/package", description=__doc__)
    verbs = parser.add_subparsers(dest="verb", required=True)
    one = verbs.add_parser("build", help="make one platform's wheel, npm packages and archive")
    one.add_argument("--target", choices=PLATFORMS, help="the platform (default: this one)")
    one.add_argument("--binary", type=Path, help="pack this program, and compile none")
    whole = verbs.add_parser("release", help="add a Homebrew formula and checksums to the packages of all platforms")
    whole.add_argument("--tag", required=True, help="the release's tag, which is v and the version in Cargo.toml")
    for verb in (one, whole):
        verb.add_argument("--repository", metavar="URL", required=verb is whole, help="the repository's web address")
        verb.add_argument("--out", type=Path, default=ROOT / "dist", help="the packages' folder (default: dist)")
    return parser.parse_args()


def build(out: Path, project: Project, platform: Platform, given: Path | None) -> list[Path]:
    # Refused now, and not after minutes of compiling.
    formats.wheel_stem(project)
    out.mkdir(parents=True, exist_ok=True)
    path = given or binary.compile_for(platform)
    oldest, program, notices = binary.oldest_system(path, platform), path.read_bytes(), licences.of_program(platform)
    return [
        formats.write_wheel(out, project, platform, oldest, program, notices),
        formats.write_npm_launcher(out, project),
        formats.write_npm_program(out, project, platform, program, notices),
        formats.write_archive(out, platform, program, notices),
    ]


def main() -> None:
    arguments = parse_arguments()
    try:
        project = Project.read(arguments.repository)
        if arguments.verb == "build":
            platform = PLATFORMS[arguments.target] if arguments.target else this_platform()
            written = build(arguments.out, project, platform, arguments.binary)
        else:
            written = release.complete(arguments.out, project, arguments.tag)
    except (Refusal, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"scripts/package: {error}")
    for path in written:
        print(f"{path.stat().st_size:>11,}  {path}")


if __name__ == "__main__":
    main()
