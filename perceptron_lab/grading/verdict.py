"""The result of `check` for one function, class or file."""

from dataclasses import dataclass

VERDICT_NAMES = {True: "correct", False: "not correct", None: "cannot check"}


@dataclass(frozen=True, slots=True, repr=False)
class Verdict:
    """`correct` is True, False, or None for "cannot check". It prints as its reason."""

    correct: bool | None
    message: str  # one line
    details: str = ""  # further lines, each after a newline
    location: str = ""  # in a file, such as "fit, cell 8"

    @property
    def reason(self) -> str:
        """The verdict with all its evidence."""
        location = f" ({self.location})" if self.location else ""
        return (
            f"{VERDICT_NAMES[self.correct].capitalize()}{location}: {self.message}.{self.details}"
        )

    @property
    def summary(self) -> str:
        """The reason in one line."""
        return f"{self.location}: {self.message}" if self.location else self.message

    def __repr__(self) -> str:
        return self.reason

    def __bool__(self) -> bool:
        return self.correct is True


class UncheckableError(Exception):
    """The submission was observed neither to pass nor to fail."""

    advice = ""

    def to_verdict(self) -> Verdict:
        return Verdict(None, str(self), self.advice)


class UnsupportedSubmissionError(UncheckableError):
    """The submission may be correct, but has a signature or a rule that `check` cannot test."""

    advice = """
Any loop can be watched: after `from perceptron_lab import Watch` and `watch = Watch()`, call
`watch(x, label, weights, bias)` before each sample's update, run the loop, and print(watch)."""
