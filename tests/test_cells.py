import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logcov.base.text import printable, protect, restore


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1", "-x", "@a", "\tx", "\rx", " =1", "'=1"])
def test_formulas_get_an_apostrophe(text):
    assert protect(text) == "'" + text


@pytest.mark.parametrize("text", ["walk", "", "'tis", "a=b", "<b>", "01"])
def test_other_text_is_left_alone(text):
    assert protect(text) == restore(text) == printable(text) == text


@settings(max_examples=300)
@given(st.text("'=-a \t\r", max_size=5))
def test_restore_undoes_protect(text):
    assert restore(protect(text)) == text


def test_controls_are_spelled_out():
    assert printable("\x1b[2J歩く\n\x9b\u202e\udcff") == r"\x1b[2J歩く\n\x9b\u202e\udcff"
