import pytest

from webtools_gui import BrowserOperation, FileFormatError, RunError
from webtools_gui.model.sequence import SequenceStep
from webtools_gui.sequencer.parameters import defaults_in_use, read_assignments, read_rows
from webtools_gui.sequencer.rebasing import rebase

NAMES = ["full_name", "zip"]
ROWS = [{"full_name": "Zoë, Jr.", "zip": "00123"}, {"full_name": "Bo", "zip": ""}]


def rows_of(tmp_path, data, names=NAMES):
    path = tmp_path / "rows.csv"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return read_rows(path, names)


@pytest.mark.parametrize(
    "text",
    [
        'full_name,zip\n"Zoë, Jr.",00123\nBo,',
        '\ufefffull_name,zip\r\n\r\n"Zoë, Jr.",00123\r\n,\r\nBo,\r\n',
        'full_name,zip\r"Zoë, Jr.",00123\rBo,\r',
        "sep=;\nFull Name;ZIP\n---;---\nZoë, Jr.;00123\nBo;\n",
        "Customers, May\n\nzip\tnote\tfull_name\t\n00123\tx\tZoë, Jr.\t\n\t\tBo\t\n",
        'full_name, zip\n "Zoë, Jr.", 00123 \nfull_name, zip\nBo,\n',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text):
    assert rows_of(tmp_path, text) == ROWS


def test_one_column_keeps_other_separators_as_text(tmp_path):
    assert rows_of(tmp_path, "q\na;b\nq\n", ["q"]) == [{"q": "a;b"}, {"q": "q"}]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "no header"),
        ("a,b\n1,2", "full_name, zip"),
        ("full_name,zip\n", "no rows"),
        ("zip,ZIP\n1,2", "line 1: two columns"),
        ("full_name,zip\nZoë, Jr.,1", 'line 2: "1" is under no column'),
        ("full_name,zip\nBo,1\nTotal", "line 3: the row ends before the column zip"),
        ("full_name,zip\nBo,1\nTotal,1", "line 3: this looks like a total"),
        ('full_name,zip\nBo,"1\nAl,2', "open quote"),
        ("full_name\nZoë".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, data, cause):
    with pytest.raises(FileFormatError, match=cause):
        rows_of(tmp_path, data)


def test_assignments():
    assert read_assignments(["zip=a=b", "FULL_NAME="], NAMES) == {"zip": "a=b", "full_name": ""}
    with pytest.raises(RunError, match='no parameter "zap"'):
        read_assignments(["zap=1"], NAMES)
    with pytest.raises(RunError, match="NAME=VALUE"):
        read_assignments(["zip"], NAMES)


@pytest.mark.parametrize(
    ("url", "base", "result"),
    [
        ("http://old:80/a?b#c", "https://new/", "https://new/a?b#c"),
        ("http://old:8080/a", "https://new", "http://old:8080/a"),
        ("/a", "https://new", "https://new/a"),
        ("a.html", "https://new/app", "https://new/app/a.html"),
        ("http://old:80/a", "https://new/app", "https://new/app/a"),
        ("http://old:80/app/a", "https://new/app/", "https://new/app/a"),
        ("about:blank", "https://new", "about:blank"),
    ],
)
def test_a_base_url_replaces_only_the_recorded_server(url, base, result):
    steps = [
        SequenceStep(operation=BrowserOperation(type="Navigate", value=u)) for u in ("http://old:80", url)
    ]
    assert rebase(steps, base)[1].values == [result]


def test_a_parameter_with_no_column_is_named(tmp_path):
    (path := tmp_path / "rows.csv").write_text("nmae,city\nAda,Leeds\n")
    row = read_rows(path, ["name", "city"])[0]
    assert defaults_in_use(row, ["name", "city"]) == "No column for name: each row uses the default."
    assert defaults_in_use(row, ["city"]) == ""
