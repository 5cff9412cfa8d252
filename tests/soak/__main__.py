"""Exits with 1, and the end of each daemon's log, if the soak fails."""

import argparse
import sys

from lab import Lab, LabError

from .books import SoakError
from .run import soak
from .stage import Stage


def main() -> int:
    parser = argparse.ArgumentParser(prog="soak")
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--seed", type=int, required=True)
    arguments = parser.parse_args()
    with Lab() as lab:
        try:
            soak(Stage(lab), arguments.seconds, arguments.seed)
        except (SoakError, LabError, TimeoutError) as error:
            print(lab.outputs(), file=sys.stderr)
            notes = getattr(error, "__notes__", [])
            print(" ".join(["The soak failed", *notes]) + f":\n{error}", file=sys.stderr)
            return 1
    print("The soak passed.")
    return 0


sys.exit(main())
