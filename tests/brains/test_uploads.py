"""A page may talk a model into an Upload, so the model may send only what the user offered."""

import json
from pathlib import Path

import pytest
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel

import webtools_gui as w
from tests.support.model_server import act

PAGE = w.Snapshot(elements=(w.Element(index=1, tag="input", type="file"),))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in (
        "cv.pdf",
        "v.pdf",
        "docs/cv.pdf",
        "docs/my cv.pdf",
        "docs/my",
        "private/cv.pdf",
        "private/the",
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()


@pytest.mark.parametrize(
    ("said", "path", "may_go"),
    [
        ("Upload docs/cv.pdf.", "docs/cv.pdf", True),
        ("Upload cv.pdf, then stop", "{here}/cv.pdf", True),
        ("Send my CV (~/docs/cv.pdf)", "{here}/docs/cv.pdf", True),
        ('Upload "{here}/docs/my cv.pdf"', "~/docs/my cv.pdf", True),
        ("Upload docs/my cv.pdf and stop", "docs/my cv.pdf", True),
        ("Upload v.pdf,cv.pdf", "cv.pdf", True),
        ("Upload docs/cv.pdf", "private/cv.pdf", False),
        ("Upload docs/cv.pdf", "docs/../private/cv.pdf", False),
        ("Upload docs/cv.pdf", "cv.pdf", False),
        ("Upload cv.pdf", "{here}/private/cv.pdf", False),
        ("Upload cv.pdf", "v.pdf", False),
        ("Upload cv.pdf.old", "cv.pdf", False),
        ("Upload the form", "private/the", False),
        ("Upload docs/my cv.pdf", "cv.pdf", False),
        ("Upload docs/my cv.pdf", "docs/my", False),
        ("Upload cv.pdf", "cv.pdf\0", False),
    ],
)
async def test_a_model_uploads_only_the_file_that_was_named(tmp_path, said, path, may_go):
    said, path = said.format(here=tmp_path), path.format(here=tmp_path)
    reply = ModelResponse(parts=[TextPart(json.dumps(act("Upload", 1, path)))])
    brain = w.LlmBrain(FunctionModel(lambda *_: reply), max_corrections=0)
    for state in (w.AgentState(said, 1, PAGE), w.AgentState("Apply", 1, PAGE, hints=[said])):
        if may_go:
            assert (await brain.decide(state)).operation.value == path
        else:
            with pytest.raises(w.BrainError, match="only a file that the goal names"):
                await brain.decide(state)
