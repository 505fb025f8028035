from webtools_gui.capture.attribution import Attribution

MAIN, A, B = ("7",), ("7", "a"), ("7", "b")


def test_one_task_with_two_contexts_is_one_agent():
    runs = Attribution()
    assert runs.owner_of("buyer", A) is runs.owner_of("seller", A) is runs.owner_of("third", (*A, "x"))


def test_agents_that_follow_each_other_share_a_run():
    runs = Attribution()
    first = runs.owner_of("one", A)
    runs.close("one")
    assert runs.owner_of("two", B) is first


def test_tasks_that_share_a_context_share_a_run():
    runs = Attribution()
    assert runs.owner_of("one", A) is runs.owner_of("one", B)


def test_contexts_that_are_handed_to_tasks_go_by_their_first_action():
    runs = Attribution()
    for context in ("one", "two"):
        runs.owner_of(context, MAIN, acts=False)
    assert runs.owner_of("two", B) is not runs.owner_of("one", A)


def test_a_call_is_the_nearest_agents_even_before_its_first_action():
    runs = Attribution()
    a, b = runs.owner_of("one", (*A, "x")), runs.owner_of("two", B, acts=False)
    assert runs.owner_of_call((*A, "y")) == (a, True)
    assert runs.owner_of_call((*B, "z")) == (b, True)
    assert runs.owner_of_call(MAIN) == (a, False)


def test_a_test_has_all_that_its_process_does():
    runs = Attribution()
    runs.begin_test(("7",), "first")
    assert runs.owner_of("shared", A).test == runs.owner_of("server", ("9",)).test == "first"
    runs.begin_test(("8",), "beside")
    runs.end_test(("7",))
    runs.begin_test(("7",), "second")
    assert [runs.owner_of("shared", A).test, runs.owner_of_call(("8", "x"))[0].test] == ["second", "beside"]
