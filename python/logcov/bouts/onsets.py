"""When to say that an action has started, given guesses that may yet change."""

from logcov.bouts.timeline import Bout

STEADY = 0.3
"""Seconds for which a guess must hold. On 78 bouts of KTH people, from a model of two others, it
cut the starts that were later taken back from 11 to 5. A wait of 0.6 s missed a short bout."""


class Onsets:
    """One actor's. Every bout that becomes final is told of, and none twice in a row."""

    def __init__(self) -> None:
        self._guess: Bout | None = None
        """The latest guess, as it was when it was first made."""
        self._told: list[Bout] = []
        """The starts that no final bout has followed yet."""

    def starts(self, guess: Bout, wait: float = STEADY) -> bool:
        """Take the guess at the bout under way, which ends now. Return whether to tell of it."""
        if self._guess is None or guess.label != self._guess.label:
            self._guess = guess
        is_new = not self._told or self._told[-1].label != guess.label
        if is_due := is_new and guess.end - self._guess.end >= wait - 1e-6:
            self._told.append(guess)
        return is_due

    def missed(self, final: Bout) -> bool:
        """Take a final bout, and return whether its start has still to be told."""
        own = [
            index
            for index, told in enumerate(self._told)
            if told.label == final.label and told.start < final.end
        ]
        del self._told[: max(own, default=-1) + 1]
        if self._guess and self._guess.label == final.label:
            self._guess = None
        return not own
