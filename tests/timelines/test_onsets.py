from itertools import groupby

from logcov import Bout
from logcov.bouts.onsets import Onsets


def told(onsets, letters, first=0):
    """Guess a letter every 0.1 s, and return the ticks and the letters of the starts."""
    starts, tick = [], first
    for letter, run in groupby(letters):
        began = tick / 10
        for _ in run:
            starts += [(tick, letter)] * onsets.starts(Bout(began, tick / 10, letter))
            tick += 1
    return starts


def test_a_guess_is_told_once_it_has_held_and_a_flicker_never():
    assert told(Onsets(), "aaaaabbaaaaabcbcbcccccc") == [(3, "a"), (20, "c")]


def test_a_start_that_is_taken_back_is_followed_by_the_right_one():
    onsets = Onsets()
    assert [letter for _, letter in told(onsets, "aaaabbbbaaaa")] == ["a", "b", "a"]
    assert not onsets.missed(Bout(0, 2, "a"))
    assert told(onsets, "bbbb", 20) == [(23, "b")]


def test_a_bout_that_was_never_guessed_for_long_is_told_when_it_ends():
    onsets = Onsets()
    assert told(onsets, "aaaaabbaaa") == [(3, "a")]
    assert not onsets.missed(Bout(0, 0.4, "a"))
    assert told(onsets, "aaaa", 10) == [(13, "a")]
    assert onsets.missed(Bout(0.4, 0.8, "b"))
    assert not onsets.missed(Bout(0.8, 2, "a"))
