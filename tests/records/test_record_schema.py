import codecs

import pytest

import webtools_gui as w
from webtools_gui.records.schema import load_schema, read_schema


def test_names_become_a_schema_whose_values_may_be_missing():
    assert read_schema(" , ") is None
    assert read_schema("full name,  price : Number,")["properties"] == {
        "full name": {"type": ["string", "null"]},
        "price": {"type": ["number", "null"]},
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: money", "a: money"),
        (": number", "as name"),
        ("{", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "one record"),
        ('{"type": "thing"}', "not valid"),
        ("{" + " " * 1_000_000, "1 MB"),
    ],
    ids=range(7),
)
def test_what_is_no_schema_is_refused(text, cause):
    with pytest.raises(w.RunError, match=cause):
        read_schema(text)


@pytest.mark.parametrize(
    "data", [codecs.BOM_UTF8 + b'{"type": "object"}\r\n', '{"type": "object"}'.encode("utf-16")]
)
def test_a_file_is_read_as_editors_save_it(tmp_path, data):
    (tmp_path / "s.json").write_bytes(data)
    assert load_schema(tmp_path / "s.json") == {"type": "object"}
