"""The `switchboard` command."""

import argparse
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NoReturn

from dotenv import load_dotenv

from agent.assistant import Assistant
from agent.errors import StoreError
from agent.evaluation import evaluate, printed
from agent.labelled import read_labelled
from agent.runtime.web import keep_loopback_direct, without_proxies
from agent.space import SpaceUpload
from agent.text import language_of, plain, say
from agent.ui import serve
from knowledge.common.errors import Unavailable
from knowledge.common.status import Busy
from knowledge.ingest.files import files_in

INTERRUPTED = 130
FAULTS = (ValueError, OSError, Busy, StoreError, Unavailable)


def main(arguments: Sequence[str] | None = None, *, assistant: Assistant | None = None, demo: Any = None) -> int:
    """Exit with 0 on success, 1 where the work was done and fell short, and 2 where it could not be done.

    app.py passes its own assistant, and the page that it has built.
    """
    options = _parser().parse_args(arguments, argparse.Namespace(demo=demo))
    status = _run(options, assistant)
    if arguments is None and (status == INTERRUPTED or options.run is _serve):
        _leave(status)
    return status


def _leave(status: int) -> NoReturn:
    """All is saved and closed. Python's own way out aborts if a background thread is inside torch."""
    logging.shutdown()
    sys.stdout.flush()
    os._exit(status)


def environment_for_gradio() -> AbstractContextManager[None]:
    """Gradio reads its settings as it is imported, and makes a client that some kinds of proxy would break."""
    _read_environment()
    return without_proxies()


def open_assistant() -> Assistant:
    try:
        return Assistant()
    except FAULTS as error:
        sys.exit(_refuse(error))


def _read_environment() -> None:
    load_dotenv(".env")  # Gradio's and Langfuse's settings too, which they read from the environment.
    keep_loopback_direct()
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # Gradio sums up its last 10,000 events with pandas after each one, for a dashboard that is switched off.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(10**12))
    os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", "100")


def _refuse(error: Exception) -> int:
    print(f"switchboard: {error}", file=sys.stderr)
    return 2


def _run(options: argparse.Namespace, given: Assistant | None) -> int:
    _read_environment()
    try:
        with given or Assistant() as assistant:
            return int(options.run(assistant, options))
    except FAULTS as error:
        return _refuse(error)
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="switchboard", description="With no command, serve the page.")
    parser.add_argument("--open", action="store_true", help="open the page in a browser")
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands")

    ask = commands.add_parser("ask", help="answer one message")
    ask.add_argument("message")
    ask.add_argument("--json", action="store_true", help="print the turn's record")
    ask.add_argument(
        "--documents", action="append", metavar="NAME", help="look only in this collection or file; may be repeated"
    )
    ask.set_defaults(run=_ask)

    index = commands.add_parser("index", help="add files and folders to the documents")
    index.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    index.add_argument("--collection", metavar="NAME", help="put them in this collection")
    index.set_defaults(run=_index)

    measure = commands.add_parser("eval", help="measure the router on labelled messages")
    measure.add_argument("file", type=Path, help="JSON Lines or CSV, with text and tool")
    measure.add_argument("--json", action="store_true", help="print the report as JSON")
    measure.add_argument(
        "--min-accuracy", type=_share, default=0, metavar="A", help="exit with 1 below this: 0.95 or 95"
    )
    measure.set_defaults(run=_eval)

    upload = commands.add_parser("space", help="upload the app, and the documents named, to a Hugging Face Space")
    upload.add_argument("space", metavar="OWNER/NAME")
    upload.add_argument("documents", type=Path, nargs="*", metavar="PATH", help="files and folders that all may search")
    upload.add_argument(
        "--with", dest="others", type=Path, action="append", default=[], metavar="PATH", help="another file for the app"
    )
    upload.add_argument("--yes", action="store_true", help="list the files, and do not ask")
    upload.set_defaults(run=_space)
    return parser


def _share(text: str) -> float:
    number = float(text.removesuffix("%"))
    if not 0 <= number <= 100:
        raise argparse.ArgumentTypeError("must be a share from 0 to 1, or a percentage up to 100")
    return number / 100 if number > 1 or text.endswith("%") else number


def _serve(assistant: Assistant, options: argparse.Namespace) -> int:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("agent").setLevel(logging.INFO)
    serve(assistant, open_browser=options.open, demo=options.demo)
    return 0


def _ask(assistant: Assistant, options: argparse.Namespace) -> int:
    turn = assistant.ask(options.message, documents=options.documents)
    offers = [say("offer", language_of(turn.query), message=text) for r in turn.results for text in r.suggestions]
    print(turn.model_dump_json(indent=2) if options.json else "\n".join([plain(turn.answer), *offers]))
    return 0 if turn.results and all(result.ok for result in turn.results) else 1


def _index(assistant: Assistant, options: argparse.Namespace) -> int:
    refused = 0
    for path in _files(options.paths):
        try:
            document = assistant.knowledge.add(path, collection=options.collection)
            print(f"{path}: {document.passages} passages", flush=True)
        except ValueError as refusal:
            print(f"refused: {refusal}", file=sys.stderr)
            refused += 1
    return 1 if refused else 0


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        yield from files_in(path) if path.is_dir() else [path]


def _space(_: Assistant, options: argparse.Namespace) -> int:
    upload = SpaceUpload(options.space, options.documents, options.others)
    print(upload, flush=True)
    if not (options.yes or _agrees()):
        print("Nothing was uploaded.")
        return 1
    print(f"Uploaded: {upload.send()}")
    return 0


def _agrees() -> bool:
    try:
        return input("Upload? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _eval(assistant: Assistant, options: argparse.Namespace) -> int:
    report = evaluate(assistant, read_labelled(options.file, assistant.tools_of()))
    print(report.model_dump_json(indent=2) if options.json else printed(report))
    return 0 if report.accuracy >= options.min_accuracy else 1
