import pytest
from pydantic import ValidationError

import webtools_gui as w


@pytest.mark.parametrize(
    "spelling",
    [
        {"Type": "FillForm", "Fields": [{"ElementIndex": 3, "Value": "true"}], "TimeoutMs": 9},
        {"type": "fill_form", "fields": [{"element_index": 3, "value": True}], "timeout_ms": 9},
        {"type": "FILLFORM", "fields": [{"elementIndex": "3", "value": "true"}], "timeoutMs": 9},
    ],
)
def test_every_spelling_is_written_back_in_one(spelling):
    written = w.BrowserOperation.model_validate(spelling).model_dump(mode="json", exclude_defaults=True)
    assert written == {"Type": "FillForm", "Fields": [{"ElementIndex": 3, "Value": "true"}], "TimeoutMs": 9}


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        ({"Type": "Navigate"}, "Navigate needs Value"),
        ({"Type": "Click"}, "Click needs ElementIndex"),
        ({"Type": "Fill"}, "Fill needs ElementIndex and Value"),
        ({"Type": "FillForm", "Fields": []}, "FillForm needs Fields"),
        ({"Type": "FillForm", "Fields": [{"Value": "x"}]}, "needs ElementIndex"),
        ({"Type": "WaitFor", "Value": ""}, "WaitFor needs Value"),
        ({"Type": "Expect", "Check": "Value", "Value": "x"}, "Expect needs ElementIndex"),
        ({"Type": "Back", "TimeoutMs": 0}, "TimeoutMs"),
        ({"Type": "Teleport"}, "Type"),
    ],
)
def test_an_operation_that_lacks_a_field_is_refused_by_its_name(operation, cause):
    with pytest.raises(ValidationError, match=cause):
        w.BrowserOperation.model_validate(operation)
