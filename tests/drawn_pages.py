"""Draws pages for tests, and knows their text as a perfect reader would give it."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seewhy.core.boxes import around
from seewhy.documents.layout import Layout
from seewhy.documents.lookup import Lookup


class Sheet:
    def __init__(self, width=800, height=600):
        self.image = Image.new("RGB", (width, height), "white")
        self.draw = ImageDraw.Draw(self.image)
        self.lines = []

    def write(self, x, y, text, size=18, fill="black", anchor="l"):
        font = ImageFont.load_default(size)
        x -= font.getlength(text) * {"l": 0, "m": 0.5, "r": 1}[anchor]
        self.draw.text((x, y), text, fill, font)
        words, at = [], 0
        for word in text.split():
            at = text.index(word, at)
            left = x + font.getlength(text[:at])
            words.append((left, y, left + font.getlength(word), y + 1.25 * size))
            at += len(word)
        self.lines.append({"text": text, "score": 0.99, "box": around(words), "words": words})
        return self

    def table(self, top, columns, *rows, pitch=30, **style):
        for number, row in enumerate(rows):
            for x, text in zip(columns, row.split("|"), strict=False):
                if text:
                    self.write(x, top + pitch * number, text, **style)
        return self

    def lookup(self):
        return Lookup(Layout(self.lines, (0, 0, *self.image.size), lambda: np.asarray(self.image)))

    def lines_as_read(self):
        def shares(box):
            return tuple(np.divide(box, self.image.size * 2).tolist())

        return [line | {"box": shares(line["box"]), "words": [*map(shares, line["words"])]} for line in self.lines]

    def saved(self, path):
        self.image.save(path)
        return str(path)


def receipt():
    sheet = Sheet(460, 520).write(230, 20, "CORNER PANTRY", 24, anchor="m").write(230, 56, "9 Mill Road", anchor="m")
    sheet.write(230, 86, "21/02/2025 17:40", anchor="m")
    items = ("2x Oat milk|5.00", "Bananas|1.70", "Coffee beans|11.20")
    sums = ("Subtotal|17.90", "Tax 10%|1.79", "TOTAL|19.69", "Cash|50.00", "Change|30.31")
    return sheet.table(140, (30, 370), *items).table(260, (30, 370), *sums)


def invoice():
    sheet = Sheet().write(30, 20, "Fenwick Tools Ltd", 26).write(640, 20, "INVOICE", 26)
    sheet.table(80, (30, 500), "Bill to:|Invoice no: FT-7781", "Mara Quist|Issued: 3 March 2025", "|Due: 2 April 2025")
    rows = ("Item|Qty|Unit price|Amount", "Claw hammers|12|9.50|114.00", "Tape measures|400|3.00|1,200.00")
    sheet.table(210, (30, 330, 450, 640), *rows, "||Total due|$1,314.00")
    return sheet.write(30, 380, "Questions? Write to accounts@fenwick.example today.")


def pdf_of(*pages, typed=(), trailer=""):
    """Writes a PDF with a text layer. Each page is a list of lines; `typed` fills in a field beside the first ones."""
    kids = " ".join(f"{4 + 2 * place} 0 R" for place in range(len(pages)))
    fields = " ".join(f"{4 + 2 * len(pages) + place} 0 R" for place in range(len(typed)))
    form = f"/AcroForm << /Fields [{fields}] /DR << /Font << /F1 3 0 R >> >> >>" if typed else ""
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        stream = "BT /F1 12 Tf 18 TL 50 740 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        resources = f"/Annots [{fields}] /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    for place, value in enumerate(typed):
        widget = f"/Type /Annot /Subtype /Widget /F 4 /Rect [150 {718 - 18 * place} 400 {734 - 18 * place}]"
        objects.append(f"<< {widget} /FT /Tx /T (field{place}) /V ({value}) /DA (/F1 12 Tf) >>")
    file, offsets = io.StringIO(), []
    file.write("%PDF-1.4\n")
    for number, body in enumerate(objects, 1):
        offsets.append(file.tell())
        file.write(f"{number} 0 obj\n{body}\nendobj\n")
    start, size = file.tell(), len(objects) + 1
    file.write(f"xref\n0 {size}\n0000000000 65535 f \n" + "".join(f"{at:010} 00000 n \n" for at in offsets))
    file.write(f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{start}\n%%EOF\n")
    return file.getvalue().encode()
