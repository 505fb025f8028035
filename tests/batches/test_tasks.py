import itertools
import sys

import pytest

import webtools_gui as w

AGENT = '[[task]]\nname = "plans"\nurl = "http://localhost"\ngoal = "look"\n'
SEQUENCE = '[[task]]\nname = "a"\nsequence = "steps.json"\n'


async def load(tmp_path, text):
    (tmp_path / "tasks.toml").write_bytes(text.encode())
    (tmp_path / "steps.json").write_text('[{"Type": "Navigate", "Value": "{{site}}"}]')
    return await w.load_tasks(tmp_path / "tasks.toml")


async def test_a_file_as_people_save_it(tmp_path):
    text = (
        f'Times = 3\n\n{AGENT}Models = "ollama:qwen3"\n[[task]]\nname = 7\nsequence = '
        '"steps.json"\nset.Site = "x"\n'
    )
    text += f"[[task]]\nname = 'mine'\ncommand = ['{sys.executable}']\nexpect = {{ Text = 'Done' }}"
    tasks = await load(tmp_path, "\ufeff" + text.replace("\n", "\r\n"))
    agent, sequence, program = tasks.task
    assert (tasks.times, agent.models, sequence.name, len(sequence.sequence.steps)) == (
        3,
        ("ollama:qwen3",),
        "7",
        1,
    )
    assert sequence.set == {"site": "x"}
    assert (program.folder, program.expect.text) == (tmp_path, "Done")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("times = ", "It is not TOML"),
        ("times = 3", "It has no task"),
        (f"times = 0\n{AGENT}", "times: Input should be greater"),
        (AGENT * 2, 'Two tasks are named "plans"'),
        (AGENT + "modles = []", r"Task 1 \(plans\): modles: there is no such key. Did you mean models\?"),
        (AGENT + "expect.txt = 'a'", r"Task 1 \(plans\): expect: txt: there is no such key"),
        (AGENT + "command = ['python']", "either url and goal, or sequence, or command"),
        (AGENT + "models = ['nobody:model']", r"Task 1 \(plans\): models: "),
        ('[[task]]\nname = "a"\nurl = "x"', r"Task 1 \(a\): goal is missing"),
        ('[[task]]\nname = "a"\nsequence = "gone.json"', r"Task 1 \(a\): sequence: Cannot read"),
        ('[[task]]\nname = "a"\nsequence = "steps.json"', r"Task 1 \(a\): set: No value for site"),
        ('[[task]]\nname = "a"\ncommand = "python a.py"', r"Task 1 \(a\): command: give its words as a list"),
        (
            '[[task]]\nname = "a"\ncommand = ["no-such-program"]',
            r"Task 1 \(a\): command: there is no program",
        ),
        (AGENT + "max_cost = 1", "max_cost: it goes at the top of the file"),
        (AGENT + "text = 'Done'", "text: it goes in a task's expect"),
        ("goal = 'look'\n" + AGENT, "goal: it goes in a task, under"),
        (AGENT + "expect = 'Done'", "expect: it must be a table, such as { text = "),
        (AGENT.replace("plans", "a/b"), "name: it cannot have / or @"),
        (AGENT.replace("http://localhost", "the shop"), 'url: "the shop" is not a valid URL'),
        (AGENT + "model_url = 'here'", "model_url: The model's URL must be like"),
        (SEQUENCE + "set = { site = 'x', stie = 'y' }", 'set: The sequence has no parameter "stie"'),
        (SEQUENCE + "set.site = 'x'\nbase_url = 'staging'", "base_url: The base URL must start with"),
        (
            f"[[task]]\nname = 'a'\ncommand = ['{sys.executable}']\nfolder = 'gone'",
            "folder: there is no folder",
        ),
    ],
    ids=itertools.count(),
)
async def test_a_mistake_is_named_by_its_task_and_key(tmp_path, text, words):
    with pytest.raises(w.FileFormatError, match=words):
        await load(tmp_path, text)
