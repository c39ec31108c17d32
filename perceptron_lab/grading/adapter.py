"""Call a submitted function or class, with its parameters bound by name."""

import builtins
import inspect
import os
import random
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cache
from importlib import import_module
from itertools import product
from types import MethodType
from typing import Any, NamedTuple

from ..formatting import sanitize
from ..options import Keywords
from .known_bugs import Floats, flatten_numbers
from .verdict import UncheckableError, UnsupportedSubmissionError

# The usual names for each role, in lower case and without underscores.
ROLE_PATTERNS = {
    "y": r"y|labels?|targets?",
    "eta": r"eta0?|alpha|lr(ate)?|(learn(ing)?|step)?rate|stepsize",
    "epochs": r"(n|nb|no|num|number|max)?(of)?(epochs?|iters?|iterations?|passes)",
    "feature_count": (
        r"(n|nb|no|num|number)?(of)?(in|inputs?|features?|dim)(size|dim|length|count)?|n"
    ),
    "seed": r"(random)?seed|randomstate",
    "weights": r"w|weights?|coef|theta",
    "bias": r"b|bias|intercept|w0",
}
ENVIRONMENT_ERRORS = (ImportError, EOFError, OSError, SystemExit, UncheckableError)
METHOD_ADVICE = "Check that each method is indented into the class, and that __init__ is spelt so"


class Case(NamedTuple):
    """One input for a submission. Its labels are 0 and 1."""

    X: tuple[Floats, ...]
    y: tuple[int, ...]
    eta: float
    epochs: int


class CallFailure(NamedTuple):
    """What happened instead of a result."""

    message: str
    is_inconclusive: bool  # the cause may be the environment, or the way that it was called
    error_type: type = object


type Roles = list[str]
type Result = Floats | CallFailure


class Binding:
    """The role of each parameter of one callable. Unnamed `ordered_roles` are bound in order."""

    def __init__(self, function: Any, ordered_roles: Roles) -> None:
        self.name = getattr(function, "__name__", "fit")
        self.signature = get_signature(function)
        self.roles = dict[str, str]()
        kinds = [parameter.kind.name for parameter in self.signature.parameters.values()]
        if "VAR_POSITIONAL" in kinds[: len(ordered_roles)]:  # *args, as in a wrapper
            kind = inspect.Parameter.POSITIONAL_ONLY
            self.signature = inspect.Signature(
                [inspect.Parameter(role, kind) for role in ordered_roles]
            )
        named = {
            name: infer_role(name, item.default) for name, item in self.signature.parameters.items()
        }
        unnamed_roles = [role for role in ordered_roles if role not in named.values()]
        self.guessed_roles = set(unnamed_roles) - {"X", "y"}
        for name, parameter in self.signature.parameters.items():
            role = named[name]
            is_required = parameter.default is parameter.empty and "VAR" not in parameter.kind.name
            if role not in ("eta", "epochs", *ordered_roles):
                if unnamed_roles and "POSITIONAL" in parameter.kind.name:
                    role = unnamed_roles.pop(0)
                elif role != "feature_count" and (role != "seed" or parameter.default is not None):
                    role = ""
            if role:
                self.roles[name] = role
            elif is_required:
                raise UnsupportedSubmissionError(f"found no value to pass for the parameter {name}")
        if unnamed_roles:
            raise UnsupportedSubmissionError(
                f"{self.signature} has no parameter for {' and '.join(unnamed_roles)}"
            )

    def call(self, function: Any, values: Keywords) -> Any:
        bound = self.signature.bind_partial()
        bound.arguments.update({name: values[role] for name, role in self.roles.items()})
        return function(*bound.args, **bound.kwargs)


class SubmissionAdapter:
    """One way to call a submission: a kind of label, lists or arrays, and a parameter order."""

    def __init__(self, code: Any, is_signed: bool, container: Any, ordered_roles: Roles) -> None:
        self.code = code
        self.is_signed = is_signed
        self.container = container
        self.is_class = isinstance(code, type)
        self.get_result = cache(self.train)
        self.has_separate_bias = True
        self.instance: Any = None  # of a class, the latest that was trained
        self.bindings = [Binding(code, [] if self.is_class else ordered_roles)]
        if self.is_class:
            self.method: Any = getattr(code, "fit", None) or getattr(code, "train", None)
            if not self.method:
                raise UncheckableError(f"it has no method fit or train. {METHOD_ADVICE}")
            self.bindings.append(Binding(MethodType(self.method, code), ["X", "y"]))
            if {"eta", "epochs"}.difference(*[item.roles.values() for item in self.bindings]):
                raise UnsupportedSubmissionError(
                    f"it has no parameter for eta, or none for epochs. {METHOD_ADVICE}"
                )

    def build_values(self, case: Case) -> Keywords:
        labels = [2 * label - 1 if self.is_signed else label for label in case.y]
        return case._asdict() | dict(
            X=list(map(list, case.X)), y=labels, feature_count=len(case.X[0]), seed=0
        )

    def format_call(self, case: Case) -> str:
        values = self.build_values(case)
        calls = []
        for binding in self.bindings:
            arguments = [f"{name}={values[role]}" for name, role in binding.roles.items()]
            calls.append(f"{binding.name}({', '.join(arguments)})")
        return ".".join(calls)

    def call(self, case: Case, has_labels: bool = True) -> Any:
        """Return a function's result, or the weights and the bias of a trained instance."""
        values = self.build_values(case)
        values.update(
            X=self.container(values["X"]), y=self.container(values["y"]) if has_labels else None
        )
        for generator in list_generators():
            generator.seed(0)
        result = self.bindings[0].call(self.code, values)
        if not self.is_class:
            return result
        self.instance = result
        self.bindings[1].call(MethodType(self.method, result), values)
        names = [*getattr(result, "__dict__", ()), *getattr(result, "__slots__", ())]
        attributes = {infer_role(name): getattr(result, name, []) for name in names}
        return attributes.get("weights", []), attributes.get("bias", [])

    def train(self, case: Case) -> Result:
        """Return the weights followed by any separate bias, or the failure."""
        try:
            result = self.call(case)
        except (Exception, SystemExit) as error:
            return create_failure(error)
        feature_count = len(case.X[0])
        with suppress(TypeError, ValueError):
            weights, bias, *_ = result
            parameters = flatten_numbers(weights)
            if self.is_class and len(parameters) == feature_count + 1:
                self.has_separate_bias = False
                return parameters
            is_vector = self.is_class or hasattr(weights, "__len__")
            if is_vector and len(parameters) == feature_count and len(flatten_numbers(bias)) == 1:
                return parameters + flatten_numbers(bias)
        if self.is_class:
            return CallFailure(
                "it has no attributes such as w and b, with one weight for each feature", True
            )
        advice = "Return (weights, bias): a list with one number for each feature, and a number"
        return CallFailure(
            f"it returned {sanitize(repr(result)):.80}. {advice}", feature_count == 2
        )

    def iter_predictions(self, case: Case, X: list[Floats]) -> Iterator[Result]:
        """Train a class, and yield its predictions for each way to pass it `X`."""
        self.train(case)
        try:
            get_signature(self.instance.predict).bind(X)
        except (AttributeError, TypeError):
            return
        forms = [list(map(list, X))]
        for constant in [] if self.has_separate_bias else [1, -1]:  # the caller may have to add it
            forms += [[[constant, *x] for x in X], [[*x, constant] for x in X]]
        for form, container, is_batch in product(forms, list_containers(), [False, True]):
            try:
                outputs = [
                    self.instance.predict(container(item))
                    for item in ([form] if is_batch else form)
                ]
            except (Exception, SystemExit) as error:
                yield create_failure(error)
                continue
            with suppress(ValueError):
                if len(flatten_numbers(outputs)) == len(X):
                    yield flatten_numbers(outputs)
                    continue
            yield CallFailure(f"it returned {sanitize(repr(outputs[0])):.60}", False)


def build_adapters(code: Any, is_signed: bool) -> list[SubmissionAdapter]:
    """Return every way to call `code`. A class may take either kind of label."""
    label_kinds = [is_signed]
    orders = [["X", "y", "eta", "epochs"]]
    if isinstance(code, type):
        label_kinds = [False, True]
    elif len(Binding(code, orders[0]).guessed_roles) == 2:
        orders.append(["X", "y", "epochs", "eta"])
    return [
        SubmissionAdapter(code, *choice)
        for choice in product(label_kinds, list_containers(), orders)
    ]


def infer_role(name: str, default: object = None) -> str:
    """Return the role that a parameter or an attribute is named for, or an empty string."""
    if name == "threshold" and default in (100, 1000):
        return "epochs"  # as in a widely copied tutorial
    key = name.lower().replace("_", "")
    return next((role for role, pattern in ROLE_PATTERNS.items() if re.fullmatch(pattern, key)), "")


def get_signature(function: Any) -> inspect.Signature:
    """Return the signature without evaluating its annotations, which may name anything."""
    if sys.version_info >= (3, 14):
        return inspect.signature(
            function, annotation_format=import_module("annotationlib").Format.STRING
        )
    return inspect.signature(function)


def list_containers() -> list[Any]:
    """Return list and, if NumPy is imported, numpy.array."""
    return [list, sys.modules["numpy"].array] if "numpy" in sys.modules else [list]


def list_generators() -> list[Any]:
    return [random, import_module("numpy.random")] if "numpy" in sys.modules else [random]


@contextmanager
def isolate_io_and_rng() -> Iterator[None]:
    """Discard output, make input() fail, and afterwards restore the random number generators."""

    def reject_input(prompt: object = "") -> str:
        raise EOFError("check provides no input()")

    numpy = sys.modules.get("numpy")
    original_input = builtins.input
    state = random.getstate()
    numpy_state = numpy and numpy.random.get_state()
    builtins.input = reject_input
    try:
        with (
            open(os.devnull, "w", encoding="utf-8") as null,
            redirect_stdout(null),
            redirect_stderr(null),
        ):
            yield
    finally:
        builtins.input = original_input
        random.setstate(state)
        if numpy:
            numpy.random.set_state(numpy_state)


def create_failure(error: BaseException) -> CallFailure:
    """Describe an exception, with its line in the submission. A MemoryError ends the grading."""
    if isinstance(error, MemoryError):
        raise UncheckableError("it ran out of memory (MemoryError)")
    location, namespace = "", None  # of the first frame outside this package
    for frame, line in traceback.walk_tb(error.__traceback__):
        is_external = frame.f_globals.get("__package__") != __package__
        if is_external and namespace in (None, id(frame.f_globals)):
            namespace = id(frame.f_globals)
            location = f", on line {line} of {os.path.basename(frame.f_code.co_filename)}"
    message = f"it raised {type(error).__name__}: {sanitize(str(error)):.200}{location}"
    if isinstance(error, UncheckableError):
        message = str(error)
    return CallFailure(message, isinstance(error, ENVIRONMENT_ERRORS), type(error))
