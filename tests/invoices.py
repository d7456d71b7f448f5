"""Generated invoices with a text layer, all from one template and to one customer."""

import io
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
from samples import typed

BODY = "we are writing to tell you that the order which you placed with us is on its way"
CUSTOMER = ["Moss Joinery Ltd", "12 Mill Lane", "Leeds LS1 4AB", "VAT GB 555 6666 77"]


@dataclass(frozen=True)
class Firm:
    name: str
    street: str
    phone: str
    vat: str
    domain: str


ALDER = Firm("Alder Timber Ltd", "4 Quay Road", "0113 496 0101", "GB 123 4567 89", "alder.example")
BIRCH = Firm("Birch Paper GmbH", "Ringweg 17", "030 23125 202", "DE 987 654 321", "birch.example")
CEDAR = Firm("Cedar Freight", "80 Dock Street", "0161 496 0777", "GB 246 8024 68", "cedar.example")


def head(firm):
    return [(firm.name, 60, 50, 18), (firm.street, 60, 66, 9), (f"Tel: {firm.phone}", 60, 78, 9)]


def foot(firm):
    return [(f"VAT no. {firm.vat}", 60, 750, 8), (f"www.{firm.domain}", 420, 750, 8)]


def body(number=1, more=()):
    customer = [(line, 60, 150 + 13 * row, 10) for row, line in enumerate(CUSTOMER)]
    details = [("INVOICE", 440, 50, 20), (f"Invoice no. {100200 + number}", 440, 150, 10)]
    text = [(line, 60, 280 + 14 * row, 11) for row, line in enumerate([BODY, *more])]
    program = [
        ("Thank you for your business", 230, 720, 9),
        ("Powered by bills.example", 230, 770, 7),
    ]
    return [*customer, *details, *text, ("Total 120.00", 440, 500, 11), *program]


def invoice(firm, number=1, more=()):
    return typed(*head(firm), *body(number, more), *foot(firm))


def scanned(pdf):
    """The first page as an RGB array, at 150 dpi."""
    return np.array(pdfium.PdfDocument(pdf)[0].render(150 / 72).to_pil().convert("RGB"))


def stacked(*pdfs):
    stack, file = pdfium.PdfDocument.new(), io.BytesIO()
    for pdf in pdfs:
        stack.import_pages(pdfium.PdfDocument(pdf))
    stack.save(file)
    return file.getvalue()
