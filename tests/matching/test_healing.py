import pytest

from webtools_gui.matching.elements import place_among_copies
from webtools_gui.matching.healing import Found, Lost, find, nearest
from webtools_gui.model.target import Fingerprint, Locator, Target

BY_POSITION = Locator(kind="Css", value="tr:nth-child(2) button")


def button(text, **rest):
    return Fingerprint(tag="button", role="button", text=text, **rest)


def link(text, href, **rest):
    return Fingerprint(tag="a", role="link", text=text, href=href, **rest)


def field(text, **rest):
    return Fingerprint(**{"tag": "input", "type": "text", "role": "textbox", "text": text, **rest})


def rows(*names):
    return [button("Remove", context=name, twins=len(names) - 1) for name in names]


def look(mark, page, hit=None):
    """Look for `mark`, whose one selector now matches element `hit`."""
    return find(Target(locators=(BY_POSITION,), fingerprint=mark), page, [hit])


def test_an_unchanged_element_needs_no_healing():
    assert look(button("Save"), [button("Open"), button("Save")], hit=2) == Found(2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Place order", "Place your order"),
        ("Sign in", "Log In"),
        ("Add to cart", "Add to basket"),
        ("Checkout", "Check out →"),
        ("Save changes", "Save"),
        ("Send", "Send message"),
        ("Remove", "Remove item"),
        ("Python 3", "Python 3 Python 3"),
        ("Löschen", "LÖSCHEN"),
    ],
)
def test_a_reworded_label_heals_and_says_so(old, new):
    found = look(button(old), [button("Help"), button(new)])
    assert found.index == 2
    assert old in found.healing and new in found.healing


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Item 1", "Item 11"),
        ("Delete", "Delete all"),
        ("Delete all", "Delete"),
        ("Delete", "Delete account"),
        ("Subscribe", "Unsubscribe"),
        ("Follow", "Following"),
        ("Sign in", "Sign out"),
        ("Show details", "Hide details"),
        ("Save", "Don't save"),
        ("Save", "Save as"),
        ("Order", "Cancel order"),
        ("Sharing", "Stop sharing"),
        ("Pay $10", "Pay $10.50"),
        ("Plan A", "Plan B"),
        ("Plan A", "Plan"),
        ("C", "C++"),
        ("+1", "-1"),
        ("←", "→"),
        ("Move Ada to Bob", "Move Bob to Ada"),
    ],
)
def test_another_meaning_stops_even_when_id_and_selector_still_match(old, new):
    lost = look(button(old, id="go"), [button(new, id="go")], hit=1)
    assert isinstance(lost, Lost)
    assert lost.nearest == (1,) and new in lost.message


def test_a_twin_is_followed_to_its_new_row():
    assert look(rows("Birch", "Fern", "Maple")[1], rows("Fern", "Maple", "Birch"), hit=2).index == 1


@pytest.mark.parametrize("left", [("Item 2", "Item 11"), ("Item 11",), ("Old Item 1", "Item 1 copy")])
def test_the_removed_row_among_twins_is_lost(left):
    lost = look(rows("Item 1", "Item 2", "Item 11")[0], rows(*left), hit=1)
    assert isinstance(lost, Lost)
    assert all(name in lost.message for name in left)


def test_the_only_row_is_not_taken_for_another():
    assert isinstance(look(rows("Birch")[0], rows("Fern"), hit=1), Lost)


def test_identical_twins_go_by_position_only_while_they_are_as_many():
    three, two = [button("Go", twins=2)] * 3, [button("Go", twins=1)] * 2
    assert look(three[1], three, hit=2) == Found(2)
    assert "in doubt" in look(three[1], two, hit=2).message
    assert isinstance(look(two[0], [button("Go")], hit=1), Lost)


def counted(page, index):
    return page[index - 1].model_copy(update={"among_copies": place_among_copies(page, index)})


def test_copies_go_by_their_order_and_never_by_whose_surroundings_changed_least():
    bars = [button("Go", context="Menu · Home · Help", twins=1)] * 2
    top = counted(bars, 1)
    assert look(top, [button("Go", context="Menu · Help", twins=1), bars[1]]).index == 1
    assert isinstance(look(top, [button("Go", context="Menu · Shop", twins=1), bars[1]]), Lost)
    assert isinstance(look(top, [button("Go", context="Menu · Home · Help")], hit=1), Lost)


def test_a_copy_is_not_taken_for_a_twin_in_another_row():
    page = rows("Ash · $1", "Ash · $1", "Ash · $2")
    second = counted(page, 2)
    assert look(second, page[::-1]).index == 3
    assert isinstance(look(second, rows("Ash · $1", "Ash · $2", "Ash · $3"), hit=2), Lost)


def test_a_lookalike_that_was_always_there_is_not_a_rewording():
    assert isinstance(look(button("Edit", lookalikes=("Edit profile",)), [button("Edit profile")]), Lost)


def test_two_rewordings_are_a_doubt():
    assert "in doubt" in look(button("Send"), [button("Send message"), button("Send money")]).message


def test_a_link_is_not_taken_for_a_button_nor_a_plain_field_for_a_password():
    assert isinstance(look(button("Sign in"), [link("Sign in", "/login")], hit=1), Lost)
    assert isinstance(look(field("Code", type="password"), [field("Code")], hit=1), Lost)


def test_a_link_that_became_a_button_heals_unless_that_button_was_always_there():
    assert look(link("Log out", "/logout"), [button("Help"), button("Log Out")]).index == 2
    assert look(button("Filter"), [link("Filter", "/list#")]).index == 1
    assert look(link("Help", "/help"), [button("Help"), link("Help", "/help")]).index == 2
    assert isinstance(look(link("Sign in", "/login", lookalikes=("Sign in",)), [button("Sign in")]), Lost)
    assert isinstance(look(link("Delete", "/sure"), [button("Delete")]), Lost)
    assert isinstance(look(link("Send", "/send"), [button("Send money")]), Lost)


@pytest.mark.parametrize(
    ("new", "is_found"),
    [
        ("Remove groups", True),
        ("Remove selected groups", True),
        ("Remove all groups", False),
        ("Remove account", False),
        ("Remove selected", False),
    ],
)
def test_a_label_may_grow_by_the_object_that_its_id_named(new, is_found):
    answer = look(link("Remove", "#", id="id_groups_remove_link"), [button(new, id="id_groups_remove")])
    assert isinstance(answer, Found) == is_found


def test_a_label_may_grow_by_the_name_of_its_own_row():
    page = [button(f"Remove {name}") for name in ("Ann", "Jo Ann Lee", "Ann Lee")]
    wanted = rows("Ann", "Ann Lee")[1]
    assert look(wanted, page).index == 3
    assert isinstance(look(wanted, page[:2]), Lost)


def test_a_field_keeps_its_name_when_its_label_gains_help_or_becomes_a_legend():
    email = field("Email", name="email")
    assert look(email, [field("Email We will not send you any other mail", name="email")]).index == 1
    assert look(email, [field("Address", name="email", context="Email · Address", twins=1)]).index == 1
    assert isinstance(look(email, [field("Confirm email", name="email")]), Lost)
    assert isinstance(look(email, [field("Email We will not send you any other mail", name="to")]), Lost)


def test_another_forms_field_of_the_same_name_does_not_stand_in():
    menu = field("Search", name="q", id="menu-search", placeholder="Search")
    assert isinstance(look(menu, [field("Search term", name="q", id="term", placeholder="All pages")]), Lost)


def test_a_pane_is_not_taken_for_the_item_that_it_was_named_after():
    pane = Fingerprint(tag="ul", text="Birch")
    assert isinstance(look(pane, [Fingerprint(tag="span", text="Birch")]), Lost)
    assert look(pane, [Fingerprint(tag="div", text="Birch")]).index == 1


def test_a_link_with_other_words_is_known_by_an_address_that_is_no_switch_and_no_item():
    assert look(link("this form", "/2/password"), [link("Set password", "/2/password")]).index == 1
    assert isinstance(look(link("Follow", "/toggle"), [link("Unfollow", "/toggle")]), Lost)
    assert isinstance(look(link("Turn on", "/toggle"), [link("Turn off", "/toggle")]), Lost)
    assert isinstance(look(link("Birch", "/item/1"), [link("Fern", "/item/1"), link("Oak", "/item/2")]), Lost)


def test_a_checkbox_that_was_named_after_its_row_may_get_a_label_that_only_selects():
    def boxes(text, *names):
        return [field(text, type="checkbox", context=f"{name} · $5") for name in names]

    [fern] = boxes("Fern", "Fern")
    assert look(fern, boxes("Select", "Birch", "Fern")).index == 2
    assert isinstance(look(fern, boxes("Select", "Birch") + boxes("Sold", "Fern")), Lost)


def test_a_row_may_gain_a_remark_but_no_other_name():
    sort = button("Sort", context="Title · Type")
    assert look(sort, [button("Sort", context="Title showing the first ten of them · Type")]).index == 1
    assert isinstance(look(sort, [button("Sort", context="Title page 2 · Type")]), Lost)


def test_its_own_address_counts_for_more_than_the_words_around_a_twin():
    page = [link("Sites", "/app", context="Pages", twins=1), link("Sites", "/list", context="Links", twins=1)]
    assert look(link("Sites", "/list", context="Pages", twins=1), page).index == 2


def test_attributes_carry_a_larger_rewording():
    assert (
        look(field("Phone", name="tel"), [field("Fax", name="fax"), field("Daytime phone", name="tel")]).index
        == 2
    )
    assert look(link("Cart (1)", "/cart"), [link("Cart (3)", "/cart")]).index == 1
    assert isinstance(look(link("asyncio", "/a"), [link("asyncio examples", "/b")]), Lost)


def test_a_twin_with_another_address_does_not_stand_in():
    assert isinstance(
        look(link("Get", "/a.pdf", context="A", twins=1), [link("Get", "/a.csv", context="A")]), Lost
    )


def test_a_target_of_selectors_only_takes_their_match_unless_they_disagree():
    target = Target(locators=(BY_POSITION, Locator(kind="XPath", value="//button")))
    page = [button("One"), button("Two")]
    assert find(target, page, [2, 2]).index == 2
    assert isinstance(find(target, page, [1, 2]), Lost)
    assert isinstance(find(target, page, [None, None]), Lost)


def test_the_words_in_an_imported_locator_check_its_selector():
    target = Target(
        locators=(Locator(kind="Role", value="button", name="Delete"), BY_POSITION), imported=True
    )
    assert isinstance(find(target, [button("Delete all")], [None, 1]), Lost)
    assert find(target, [button("Help"), button("DELETE")], [None, 1]).index == 2


def test_a_locator_scoped_to_a_row_does_not_heal_into_another_row():
    row = Locator(kind="Role", value="row", has=Locator(kind="Text", value="Birch"))
    target = Target(locators=(Locator(kind="Role", value="button", name="Remove", within=row), BY_POSITION))
    assert isinstance(find(target, rows("Fern"), [None, 1]), Lost)


def test_a_fingerprint_with_only_a_name_is_found_by_it():
    target = Target(fingerprint=Fingerprint(tag="input", name="q"), imported=True)
    assert find(target, [field("Email", name="email"), field("Search", name="q")]) == Found(2)


def test_no_element_is_nearest_to_one_of_which_nothing_is_known():
    page = [button("Buy"), button("Log in")]
    assert (nearest(Fingerprint(), page), nearest(button("Login"), page)[0]) == ([], 2)
