"""Reading files: typed ones beside an earlier checkout's readers, scans beside the bare engine, and growth."""

import argparse
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from benchmarks.documents import Prose
from benchmarks.measure import medians, report
from knowledge.ingest.reader_process import PRIVATE
from knowledge.reading import read
from knowledge.reading.printed import ocr
from knowledge.reading.printed.pdf import picture
from tests.support.files import docx, pdf, photo, saved_as, typed, workbook

TIMED = """
import inspect, pathlib, resource, sys, time
from knowledge.reading import read
path, times = pathlib.Path(sys.argv[1]), []
for _ in range(int(sys.argv[2])):
    began = time.perf_counter()
    read(path if "path" in inspect.signature(read).parameters else path.read_bytes(), path.name)
    times.append(time.perf_counter() - began)
print(min(times) * 1000, next(l for l in open("/proc/self/status") if "VmHWM" in l).split()[1])
"""


def cost(path: Path, checkout: Path = Path(), times: int = 3) -> tuple[float, float]:
    """Milliseconds and megabytes, in a process of its own."""
    printed = subprocess.check_output([sys.executable, "-c", TIMED, path, str(times)], cwd=checkout)
    milliseconds, kilobytes = map(float, printed.split())
    return milliseconds, kilobytes / 1024


def typed_pdf(prose: Prose, pages: int) -> bytes:
    return pdf(*(typed(textwrap.wrap(f"{prose.paragraph()} {prose.paragraph()}", 90)) for _ in range(pages))).encode(
        "ascii", "replace"
    )


def typed_files(folder: Path, prose: Prose, earlier: Path) -> None:
    texts = [prose.paragraph() for _ in range(500)]
    rows = [["Item", "Count", "Price"], *([text[:20], number, number / 4] for number, text in enumerate(texts * 4))]
    workbook("Stock", rows).save(folder / "a.xlsx")
    (folder / "a.pdf").write_bytes(typed_pdf(prose, 10))
    (folder / "a.docx").write_bytes(docx("".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in texts)))
    (folder / "a.html").write_text("".join(f"<p><b>Note.</b> {text}" for text in texts))
    (folder / "a.md").write_text("\n\n".join(texts))
    (folder / "a.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    for path in sorted(folder.glob("a.*")):
        report(
            f"reading {path.suffix}, beside the earlier readers",
            cost(path)[0],
            cost(path, earlier)[0],
            "ms",
            at_most=1.3,
        )


def scans(prose: Prose) -> None:
    pages = [saved_as("PDF", photo(*(prose.sentence(8, 9) for _ in range(20)), size=(1240, 1754))) for _ in range(3)]
    pictures = {page: picture(page, 1) for page in pages}
    ocr.engine()(photo("Warm up"))
    ours, bare = medians(pages, lambda page: read(page, "a.pdf"), lambda page: ocr.engine()(pictures[page]))
    report("a scanned page, beside the bare engine", ours, bare, "ms", at_most=1.2)


def growth(folder: Path, prose: Prose) -> None:
    costs = []
    for pages in (300, 30):
        (folder / "long.pdf").write_bytes(typed_pdf(prose, pages))
        costs.append(cost(folder / "long.pdf", times=1))
    report("time for 300 pages, beside 30", costs[0][0], costs[1][0], "ms", at_most=10)
    report("memory for 300 pages, beside 30", costs[0][1], costs[1][1], "MB", at_most=1.3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", type=Path, help="a checkout whose readers' libraries are installed")
    earlier = parser.parse_args().earlier
    os.environ.update(PRIVATE)  # Here OCR runs in this process.
    with tempfile.TemporaryDirectory() as temporary:
        prose = Prose(folder := Path(temporary))
        if earlier:
            typed_files(folder, prose, earlier)
        scans(prose)
        growth(folder, prose)
