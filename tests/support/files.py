"""Small files in each format, made in memory."""

import io
import zipfile

import openpyxl
from PIL import Image, ImageDraw, ImageFont

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"


def pdf(*pages, trailer="", annotations="", font="/BaseFont /Helvetica"):
    """A PDF whose pages are lists of drawing commands."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        f"<< /Type /Font /Subtype /Type1 {font} >>",
    ]
    for page in map("\n".join, pages):
        resources = f"/Resources << /Font << /F 3 0 R >> >> /Annots [{annotations}]"
        objects.append(f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R {resources} >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, start=1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n0000000000 65535 f \n{offsets}"
        f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    )


def typed(lines, *, left=72, top=700, size=10):
    return [f"BT /F {size} Tf {left} {top - 12 * number} Td ({line}) Tj ET" for number, line in enumerate(lines)]


def workbook(title, rows):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    return book


def docx(body, **parts):
    """`parts` has the content of others, such as `numbering` or `footer`."""
    links = "".join(f'<Relationship Id="{kind}" Type="x/{kind}" Target="{kind}.xml"/>' for kind in parts)
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("word/_rels/document.xml.rels", f"<Relationships>{links}</Relationships>")
        for kind, content in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{kind}.xml", f'<w:root xmlns:w="{WORD}" xmlns:m="{MATH}">{content}</w:root>')
    return saved.getvalue()


def photo(*lines, size=(800, 400)):
    picture = Image.new("RGB", size, "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(picture).text((40, 50 + 70 * number), line, "black", ImageFont.load_default(30))
    return picture


def saved_as(format, picture, *more, **options):
    picture.save(
        saved := io.BytesIO(), format, **({"save_all": True, "append_images": more} if more else {}), **options
    )
    return saved.getvalue()
