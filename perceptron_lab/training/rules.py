"""The five learning rules. Each returns a model, and records its epochs in a History."""

from collections.abc import Callable
from itertools import islice
from math import sumprod
from typing import NamedTuple

from .logistic import fit_logistic
from .loop import History, Run, compute_error, generate_steps, iter_epochs
from .model import Model, Samples, iter_outcomes


def fit_classic(run: Run, history: History) -> Model:
    """Update after each mistake, and return the final weights."""
    model = run.initial
    for step in generate_steps(run, history, updates_only=True):
        model = step.after
    return model


def fit_pocket(run: Run, history: History) -> Model:
    """Run the classic rule, and return the first weights that misclassify the fewest samples."""
    best = run.initial
    samples = run.samples
    best_count = count_misclassified(best, samples, len(samples.y))
    for step in generate_steps(run, history, updates_only=True):
        count = count_misclassified(step.after, samples, best_count)
        if count < best_count:
            best = step.after
            best_count = count
            # With the smallest margins first, the count for worse weights reaches its limit sooner.
            margins = [
                (2 * label - 1) * (best.bias + sumprod(best.weights, x))
                for x, label in zip(samples.X, samples.y)
            ]
            samples = samples.select(sorted(range(len(margins)), key=margins.__getitem__))
    return best


def count_misclassified(model: Model, samples: Samples, max_count: int) -> int:
    """Count the misclassified samples, and stop at `max_count`."""
    outcomes = iter_outcomes(model, samples)
    return sum(islice((1 for _, is_misclassified, _ in outcomes if is_misclassified), max_count))


def fit_averaged(run: Run, history: History) -> Model:
    """Run the classic rule, and return the mean of the weights after every step of every epoch."""
    step_count = run.options.epochs * len(run.samples.y)  # including the epochs after convergence
    if not step_count:
        return run.initial
    # The weights are constant between updates, so each set is added once, times its duration.
    model = run.initial
    totals = [0] * (len(run.initial.weights) + 1)
    start = 0

    def add_model(duration: int) -> None:
        for position, weight in enumerate([*model.weights, model.bias]):
            totals[position] += weight * duration

    for number, step in enumerate(generate_steps(run, history, updates_only=False)):
        if step.error:
            add_model(number - start)
            model = step.after
            start = number
    add_model(step_count - start)
    *weights, bias = [total / step_count for total in totals]
    return model.replace_weights(weights, model.bias if run.options.fixed_bias else bias)


def fit_batch(run: Run, history: History) -> Model:
    """Classify every sample with the same weights, then apply the mean of their updates."""
    model = run.initial
    X, y, _ = run.samples
    for _ in iter_epochs(run, history):
        totals = [0] * (len(model.weights) + 1)
        update_count = 0
        for index, _, _ in iter_outcomes(model, run.samples):
            if error := compute_error(model, X[index], y[index], history):
                inputs = [*X[index], 0 if run.options.fixed_bias else 1]
                totals = [total + error * value for total, value in zip(totals, inputs)]
                update_count += 1
        history.record_epoch(update_count, has_converged=update_count == 0)
        *weights, bias = [
            weight + model.eta * total / len(y)
            for weight, total in zip([*model.weights, model.bias], totals)
        ]
        model = model.replace_weights(weights, bias)
    return model


class Rule(NamedTuple):
    """A learning rule, and the terms in which a report describes it."""

    fit: Callable[[Run, History], Model]
    weights_name: str = "final weights"
    history_title: str = "Updates per epoch"


RULES = {
    "classic": Rule(fit_classic),
    "batch": Rule(fit_batch, history_title="Mistakes per epoch"),
    "pocket": Rule(fit_pocket, "best weights"),
    "averaged": Rule(fit_averaged, "averaged weights"),
    "logistic": Rule(fit_logistic, history_title="Mistakes per epoch"),
}


def fit_model(run: Run) -> tuple[Model, History]:
    history = History()
    return RULES[run.options.rule].fit(run, history), history
