"""Serves the page. This is also the entry point of the Hugging Face Space."""

import sys

from agent.cli import main

if __name__ == "__main__":
    sys.exit(main())
