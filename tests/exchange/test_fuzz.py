"""Whatever a file holds, it opens and exports, or it gets a clear error."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.files import SAMPLES
from tests.support.scripts import run, succeeded

NAMES = [*sorted(path.name for path in SAMPLES.iterdir()), "outsized"]


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    "name", [pytest.param(each, marks=[pytest.mark.browser] if "trace" in each else []) for each in NAMES]
)
def test_a_file_opens_or_is_refused_within_the_caps(tmp_path, name):
    """After a failure, the file that caused it is `input` in the test's folder."""
    command = [sys.executable, "-m", "tests.support.fuzzing", name]
    results = json.loads(succeeded(run(command, tmp_path, {"PYTHONPATH": str(Path(__file__).parents[2])})))
    assert results.keys() == {"opened", "refused"}
