"""The `difflab` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs the command line, which Ctrl-C ends at once, as it does the stand-alone program."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["difflab", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
