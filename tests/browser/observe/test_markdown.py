from hypothesis import given, settings
from hypothesis import strategies as st

from webtools_gui.browser.observe.markdown import convert_as_tree, render
from webtools_gui.model.snapshot import ContentFormat

words = st.lists(st.sampled_from([*"ab `*_[]|語", "&amp;", "&lt;"]), min_size=1, max_size=5).map("".join)
marked = st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["b", "i", "code"]), words)
link = st.builds('<a href="http://a.test/(x)?a&amp;b">{}</a>'.format, words | marked)
line = st.lists(words | marked | link, min_size=1, max_size=4).map("".join)
block = st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["p", "dt"]), line)


@settings(max_examples=300)
@given(block.filter(lambda html: "  " not in html) | st.builds("<pre>a{}&#10; b</pre>".format, words))
def test_a_block_that_needs_no_tree_is_written_as_if_it_had_one(html):
    assert render(html, ContentFormat.MARKDOWN) == convert_as_tree(html)
