import io

import pypdf
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def pdf_of(*texts, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, file = pypdf.PdfWriter(), io.BytesIO()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in texts:
        page, drawing = writer.add_blank_page(300, 300), DecodedStreamObject()
        drawing.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.update(names(Resources=names(Font=names(F=font))))
        page.replace_contents(drawing)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()


async def test_a_pdf_gives_its_text_once_fetched(user, site):
    site.file("/terms.pdf", pdf_of("Clause <b>one", "Clause two"))
    await user.open("<a href=/terms.pdf target=_blank>Terms</a>")
    page = await user.do("Click", "Terms")
    assert page.content == "## Page 1\n\nClause <b>one\n\n## Page 2\n\nClause two"
    assert page.notices[-1] == "This is a PDF of 2 pages. The content is the text"
    asked = len(site.received("/terms.pdf"))
    assert (await user.do("Snapshot")).content == page.content
    assert len(site.received("/terms.pdf")) == asked


async def test_a_pdf_with_no_text_to_give_says_why(user, site):
    files = {
        "This is a PDF of 1 page with no text, as a scan is": pdf_of(""),
        "This is a PDF that needs a password": pdf_of("Hidden", password="tulip"),
        "This is a PDF whose text cannot be read": b"%PDF-1.4 and no more",
    }
    for number, (notice, file) in enumerate(files.items()):
        page = await user.do("Navigate", value=site.file(f"/{number}.pdf", file))
        assert (page.content, page.notices) == ("", (notice,))
