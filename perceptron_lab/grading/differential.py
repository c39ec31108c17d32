"""Compare a submission's results with simulations of every correct rule and every known bug."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import product, takewhile
from math import dist, hypot
from typing import Any

from ..formatting import format_number
from ..options import Options, format_options
from ..training.model import DEFAULT, SIGNED, STRICT
from .adapter import CallFailure, Case, SubmissionAdapter, build_adapters, isolate_io_and_rng
from .cases import SIMPLEST_CASE, build_cases
from .known_bugs import (
    LOOP_BUGS,
    STEP_BUGS,
    UPDATE_RULES,
    Bug,
    State,
    StepContext,
    UpdateRule,
    compute_certain_net,
    flatten_numbers,
    format_floats,
)
from .verdict import UncheckableError, UnsupportedSubmissionError, Verdict

type Tests = list[DifferentialTest]

RELATIVE_TOLERANCE = 1e-5  # which float32 can meet
NO_BUG = Bug("")
IGNORES_EPOCHS = Bug(
    "it ignores the number of epochs",
    get_results=lambda states, n: states[2:],
    may_be_intended=True,
)


class DifferentialTest:
    """One adapter, and one reading of its results: `bias_sign` times the one at `bias_index`."""

    def __init__(
        self,
        adapter: SubmissionAdapter,
        cases: list[Case],
        options: Options,
        bias_index: int,
        bias_sign: int,
    ) -> None:
        self.adapter = adapter
        self.cases = cases
        self.bias_index = bias_index
        self.bias_sign = bias_sign
        self.bias = options.parse("bias")
        self.fixed_bias = options.fixed_bias
        self.get_probed_start = cache(self.probe_start)
        self.match_counts = {rule: self.count_matches(NO_BUG, rule) for rule in UPDATE_RULES}
        self.match_count = max(self.match_counts.values())
        self.passing_rules = [
            rule for rule in UPDATE_RULES if self.match_counts[rule] == len(cases)
        ]

    def get_actual(self, case: Case) -> State:
        """Return the submission's result, or an empty tuple if the call failed."""
        result = self.adapter.get_result(case)
        if isinstance(result, CallFailure):
            return ()
        weights = list(result)
        bias = weights.pop(self.bias_index)
        return (*weights, self.bias_sign * bias)

    def probe_start(self, feature_count: int) -> State:
        """Infer the initial state from the results for an eta near 0. Empty if unknown."""
        results = [
            self.get_actual(
                Case(((a,) * feature_count, (b,) * feature_count), y, 2.0**-100, epochs)
            )
            for a, b, epochs in [(1.0, -1.0, 1), (2.0, 0.5, 1), (-3.0, 4.0, 3)]
            for y in [(0, 1), (1, 0)]
        ]
        columns = zip(*results)  # empty if any call failed
        return tuple(
            values[0] if max(values) - min(values) < 1e-20 < abs(values[0]) else 0.0
            for values in columns
        )

    def get_start(self, case: Case) -> State:
        """Return the state from which `case` is simulated: the probed one, or else zeros."""
        *weights, bias = self.get_probed_start(len(case.X[0])) or [0.0] * (len(case.X[0]) + 1)
        return (*weights, self.bias or bias)

    def simulate(self, bug: Bug, rule: UpdateRule, case: Case) -> list[State]:
        """Return the states after 0, 1, 2, ... epochs, or none if rounding could decide a step."""
        states = [self.get_start(case)]
        labels = self.adapter.build_values(case)["y"]
        while len(states) < case.epochs + 2 and states[-2:-1] != states[-1:]:
            state = states[-1]
            steps = list[StepContext]()
            for index, x in enumerate(case.X):
                if len(states) <= case.epochs and compute_certain_net(state, (*x, 1)) is None:
                    return []
                step = StepContext(
                    rule,
                    x,
                    labels[index],
                    state,
                    case.eta,
                    self.fixed_bias,
                    steps,
                    index == len(labels) - 1,
                )
                state = bug.step(step)
                steps.append(step)
            states.append(state)
            if bug.stops_after(steps):
                break
        return states + states[-1:] * (case.epochs + 2 - len(states))

    def matches(self, bug: Bug, rule: UpdateRule, case: Case) -> bool:
        """Return whether `bug` under `rule` can give the submission's result."""
        actual = self.get_actual(case)
        if not actual:
            return False
        states = self.simulate(bug, rule, case)
        return not states or any(
            is_close(actual, state, case) for state in bug.get_results(states, case.epochs)
        )

    def count_matches(self, bug: Bug, rule: UpdateRule) -> int:
        """Count the cases that match before the first that does not."""
        return len(list(takewhile(partial(self.matches, bug, rule), self.cases)))


def is_close(actual: State, expected: State, case: Case) -> bool:
    """Compare two states, relative to eta or to the norm of the expected one."""
    return dist(actual, expected) <= RELATIVE_TOLERANCE * max(case.eta, hypot(*expected))


def iter_tests(code: Any, options: Options) -> Iterator[DifferentialTest]:
    """Yield a test for each way to call `code`, and each index at which it may keep the bias."""
    adapters = build_adapters(code, options.signed)
    accepted_etas = (  # some submissions require an eta of at most 1, or below 1
        eta
        for eta, adapter in product([16.0, 1.0, 0.5], adapters)
        if not isinstance(adapter.get_result(SIMPLEST_CASE._replace(eta=eta)), CallFailure)
    )
    cases = build_cases(
        options.parse("bias") if options.fixed_bias else None, next(accepted_etas, 16.0)
    )
    for adapter in adapters:
        adapter.get_result(cases[0])  # which sets has_separate_bias
        signs = [1, -1] if adapter.is_class else [1]
        indexes = [-1] if adapter.has_separate_bias else [0, -1]
        for sign, index in product(signs, indexes):
            yield DifferentialTest(adapter, cases, options, index, sign)


@isolate_io_and_rng()
def run_differential_test(code: Any, options: Options) -> Verdict:
    try:
        failed_tests = []
        verdicts = []
        for test in iter_tests(code, options):
            if not test.passing_rules:
                failed_tests.append(test)
            elif verdict := grade_passing_test(test):
                return verdict
            else:  # its predict may suit the other kind of label
                verdicts.append(verdict)
        if verdicts:  # "cannot check" before "not correct"
            return min(verdicts, key=lambda verdict: verdict.correct is False)
        return grade_failed_tests(failed_tests)
    except UncheckableError as error:
        return error.to_verdict()


def grade_passing_test(test: DifferentialTest) -> Verdict:
    """Return the verdict on a submission that trains by a correct rule."""
    adapter = test.adapter
    rule, *other_rules = test.passing_rules
    if rule.tie_scale == 2 and not adapter.is_signed:
        return Verdict(
            None,
            "each update is twice the rule's. Either it is applied twice, which is a bug, or the "
            "error is label - prediction on labels converted to -1 and +1, which is correct",
            "\nTo tell them apart, let it take the labels -1 and +1, and use "
            f"{format_options(signed=True)}.",
        )
    message = (
        "no call showed how it decides a tie (net input = 0)"
        if other_rules
        else f"its convention is to {rule}"
    )
    if not adapter.is_class:
        return Verdict(True, message)
    case = test.cases[0]._replace(epochs=3)
    state = test.get_actual(case)
    grid = product([-8.0, -1.0, -0.25, 0.0, 0.25, 1.0, 8.0], repeat=2)
    expected = {
        x: 1 if net > 0 else -adapter.is_signed
        for x in grid
        if state and (net := compute_certain_net(state, (*x, 1)))
    }
    results = list(adapter.iter_predictions(case, list(expected)))
    if not results or tuple(expected.values()) in results:
        return Verdict(True, message if results else f"{message}; its predict could not be called")
    result = min(results, key=rank_result)
    if isinstance(result, CallFailure):
        return Verdict(
            None if result.is_inconclusive else False,
            f"it trains correctly, but its predict fails: {result.message}",
        )
    x, actual = next(
        (x, actual) for x, actual in zip(expected, result, strict=True) if actual != expected[x]
    )
    return Verdict(
        False,
        f"it trains correctly, but with {format_state(state)}, predict gives "
        f"{format_number(actual)} for {format_floats(x)}, where the step function and its labels "
        f"give {expected[x]}",
    )


def rank_result(result: Any) -> tuple[bool, bool]:
    """Rank results first, and last the errors that input in the wrong form would cause."""
    error_type = getattr(result, "error_type", object)
    is_form_error = issubclass(error_type, (TypeError, AttributeError, ValueError, IndexError))
    return isinstance(result, CallFailure), is_form_error


def grade_failed_tests(tests: Tests) -> Verdict:
    """Return the verdict on a submission that no correct rule matches."""
    tests.sort(
        key=lambda test: (-test.match_count, rank_result(test.adapter.get_result(test.cases[0])))
    )
    test, rule, bug = find_bug(tests) or (tests[0], observe_rule(tests[0]), None)
    adapter = test.adapter
    if bug is STEP_BUGS[0] or not adapter.is_class:
        if fault := check_labels_are_read(adapter, test.cases[0]._replace(epochs=3)):
            return Verdict(False, fault)
    case = test.cases[test.match_count]  # on which it fails under every convention
    call = adapter.format_call(case)
    result = adapter.get_result(case)
    if isinstance(result, CallFailure):
        actual = result.message
        # An exception is a fault only in a function that was certainly called as it expects.
        is_guess = adapter.bindings[0].guessed_roles and not test.match_count
        if (
            adapter.is_class
            or result.is_inconclusive
            or result.error_type is AttributeError
            or (is_guess and result.error_type is not NameError)
        ):
            raise UnsupportedSubmissionError(f"on {call} {actual}")
    else:
        actual = format_state(test.get_actual(case))
        check_is_classic_rule(test, case, bug)

    start = test.get_start(case)
    states = test.simulate(NO_BUG, rule, case)
    expected = (
        f"{format_state(states[case.epochs] if states else start)} (from {format_state(start)}; "
        f"{rule})"
    )
    if adapter.is_class and not bug:
        raise UnsupportedSubmissionError(
            f"it differs from the classic rule by no known bug: {call} gives {actual}; expected "
            f"{expected}"
        )
    details = f"\n  Call: {call}\n  Expected: {expected}\n  Actual: {actual}"
    return Verdict(
        False, bug.description if bug else f"no known bug explains its result: {actual}", details
    )


def check_labels_are_read(adapter: SubmissionAdapter, case: Case) -> str:
    """Return the fault of a submission that runs with None for its labels, or an empty string."""
    stub = "not attempted: it never reads the labels"
    try:
        result = adapter.call(case, has_labels=False)
    except (Exception, SystemExit) as error:
        return stub if isinstance(error, NotImplementedError) else ""
    with suppress(ValueError):
        if any(flatten_numbers(result)):
            return (
                "it never reads the labels that it is passed. Check for global variables in "
                "place of its parameters"
            )
    return stub


def check_is_classic_rule(test: DifferentialTest, case: Case, bug: Bug | None) -> None:
    """Raise UncheckableError if a differing result may come from a valid variant."""
    if repr(test.adapter.train(case)) != repr(test.adapter.get_result(case)):
        cause = (
            "the same call gives different results: it keeps state, or its random generator "
            "cannot be seeded"
        )
    elif not bug and not test.get_probed_start(len(case.X[0])):
        cause = "its initial weights are unknown, because it fails for a learning rate near 0"
    elif not bug and is_shuffled(test):
        cause = "it seems to shuffle or skip samples, so its steps are unknown"
    elif bug and bug.may_be_intended and test.adapter.is_class:
        cause = f"if it is meant to be the classic rule, then {bug.description}"
    else:
        return
    raise UnsupportedSubmissionError(cause)


def find_bug(tests: Tests) -> tuple[DifferentialTest, UpdateRule, Bug] | None:
    """Return a known bug that reproduces every result, preferably under the default convention."""
    small_cases = tests[0].cases[:20]
    long_cases = [case._replace(epochs=1000) for case in small_cases]
    for test in tests:
        ignores_epochs = all(
            test.get_actual(case) == test.get_actual(case._replace(epochs=3))
            for case in small_cases
        )
        if not ignores_epochs:
            continue
        for rule in UPDATE_RULES:
            if all(test.matches(IGNORES_EPOCHS, rule, case) for case in long_cases):
                return test, rule, IGNORES_EPOCHS
    for test, rule, bug in product(tests, UPDATE_RULES, STEP_BUGS + LOOP_BUGS):
        if test.count_matches(bug, rule) == len(test.cases):
            return test, rule, bug
    return None


def observe_rule(test: DifferentialTest) -> UpdateRule:
    """Return the best rule with the convention that a tie in each class shows, or else >= 0."""
    cases = [Case(SIMPLEST_CASE.X[:1], (label,), 0.5, 1) for label in (0, 1)]
    updates_for_0, updates_for_1 = [any(test.get_actual(case)) for case in cases]
    convention = DEFAULT
    if updates_for_1 and not any(test.get_start(SIMPLEST_CASE)):
        convention = SIGNED if updates_for_0 else STRICT
    return max(
        UPDATE_RULES, key=lambda rule: (rule.convention == convention, test.match_counts[rule])
    )


def is_shuffled(test: DifferentialTest) -> bool:
    """Return whether correct steps on the samples in some order reproduce every small result."""

    def is_reachable(case: Case, rule: UpdateRule) -> bool:
        states = {test.get_start(case)}
        actual = test.get_actual(case)
        examples = list(zip(case.X, test.adapter.build_values(case)["y"], strict=True))
        for _ in range(len(case.X) * case.epochs):
            states |= {
                StepContext(rule, *example, state, case.eta, test.fixed_bias).update()
                for state in states
                for example in examples
            }
        return bool(actual) and any(is_close(actual, state, case) for state in states)

    small_cases = [case for case in test.cases[:-1] if len(case.X) * case.epochs <= 6]
    # A submission that only skips samples at the origin is not shuffled.
    best_rule = max(UPDATE_RULES, key=test.match_counts.__getitem__)
    if all(test.matches(NO_BUG, best_rule, case) for case in small_cases if all(map(any, case.X))):
        return False
    return any(all(is_reachable(case, rule) for case in small_cases) for rule in UPDATE_RULES)


def format_state(state: State) -> str:
    return f"weights {format_floats(state[:-1])}, bias {format_number(state[-1], 7)}"
