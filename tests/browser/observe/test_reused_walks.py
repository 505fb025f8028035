"""What a page undoes after an operation is told, once it has settled."""


async def test_a_box_that_a_click_left_as_it_was_is_a_notice(user):
    await user.open("""<input type=checkbox aria-label=Off onclick="return false">
        <input type=checkbox aria-label=On checked onclick="setTimeout(() => { checked = true }, 100)">
        <input type=radio aria-label=Chosen checked>
        <div role=switch aria-checked=false
            onclick="ask('', 100).then(() => { ariaChecked = true })">Late</div>""")
    assert (await user.do("Click", "Off")).notices == ("Element 1 is still unchecked",)
    assert (await user.do("Click", "On")).notices == ("Element 2 is still checked",)
    assert (await user.do("Click", "Chosen")).notices == ()
    assert (await user.do("Click", "Late")).notices == ()


async def test_a_field_that_the_page_empties_later_is_a_notice(user):
    await user.open("""<input aria-label=Kept>
        <input aria-label=Lost oninput="value && ask('', 1000).then(() => { value = '' })">""")
    assert (await user.do("Fill", "Kept", "x")).notices == ()
    page = await user.do("Fill", "Lost", "x")
    assert page.notices == ("Element 2 took the value, but the page then emptied it",)


async def test_a_box_that_leaves_the_page_or_goes_is_no_failure(user):
    await user.open("""<input type=checkbox aria-label=Goes onclick="this.remove()">
        <input type=checkbox aria-label=Leaves onclick="location = '/echo?text=there'">""")
    assert (await user.do("Click", "Goes")).notices == ()
    assert "there" in (await user.do("Click", "Leaves")).content
