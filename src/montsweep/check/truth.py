"""Holds the user's own truth to the top function's parameters: the reference, known vectors and ranges."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

from montsweep.check.runner import RESULT, Values, operand_names
from montsweep.errors import BuildError, InputError
from montsweep.kernel import Point
from montsweep.kernel.knobs import holds, parse_condition
from montsweep.kernel.truth import Script, Vector
from montsweep.model.interface import RETURN, Parameter, channels
from montsweep.operations import Host, host_faults, load_module, operation
from montsweep.operations.call import Range
from montsweep.operations.stored import from_stored
from montsweep.support.inputs import within


class Reference:
    """A Python function that is called as the top function is."""

    def __init__(self, script: Script, point: Point, parameters: Sequence[Parameter]) -> None:
        self._file, self._top, self._parameters = script.name, point.kernel.top, channels(parameters)
        module = load_module(script.text, script.name)
        vars(module).setdefault("knobs", point.knobs)
        self._function: Any = getattr(module, self._top, None)
        if not callable(self._function):
            raise BuildError(f"{self._file} must define a function {self._top}, with the parameters of the C++ one")

    def __call__(self, given: Values) -> Values:
        inputs = [each for each in self._parameters if each.name != RETURN]
        values = {each.name: _as_passed(each, given.get(each.name, [])) for each in inputs}
        try:
            with host_faults(self._file):
                values[RETURN] = self._function(*values.values())
        except TypeError:
            raise BuildError(f"{self._file}: {self._top} must take ({', '.join(values)})") from None
        return {each.name: self._elements(each, values[each.name]) for each in self._parameters if each.writable}

    def _elements(self, parameter: Parameter, value: Any) -> list[int]:
        try:
            elements = _flat(value)
        except TypeError:
            elements = []
        if len(elements) != parameter.size and not parameter.stream:
            wanted = "an integer" if parameter.size == 1 else f"{parameter.size} integers"
            what = f"return {wanted}" if parameter.name == RETURN else f"leave {wanted} in {parameter.name}"
            raise BuildError(f"{self._file}: {self._top} must {what}, not {value!r:.80}")
        return elements


def _as_passed(parameter: Parameter, elements: list[int]) -> Any:
    """A number, or lists nested as the array is. A scalar that the function may change is a list of one."""
    if not parameter.shape and not parameter.writable:
        return elements[0]
    rows: list[Any] = list(elements)
    for size in reversed(parameter.shape[1:]):
        rows = [rows[at : at + size] for at in range(0, len(rows), size)]
    return rows


def _flat(value: Any) -> list[int]:
    if isinstance(value, str):
        raise TypeError
    if not isinstance(value, Iterable):
        return [operator.index(value)]
    return [number for each in value for number in ([each] if type(each) is int else _flat(each))]


def _require_names(given: Iterable[str], known: Iterable[str], what: str) -> None:
    known = list(known)
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"there is no {what} {unknown[0]:.80}, only {', '.join(known)}")


def stated_ranges(point: Point, parameters: Sequence[Parameter]) -> dict[str, Range]:
    """Those of [inputs]. It also checks the names in [agree]."""
    parameters = channels(parameters)
    truth, inputs = point.kernel.truth, {each.name: each for each in parameters if each.name != RETURN}
    with within("kernel.toml: agree"):
        _require_names(truth.agree, (each.name for each in parameters if each.writable), "output")
    ranges = {}
    with within("kernel.toml: inputs"):
        _require_names(truth.inputs, inputs, "argument")
        for name, span in truth.inputs.items():
            low, high = inputs[name].bounds
            ranges[name] = low if span.min is None else span.min, high if span.max is None else span.max
            inputs[name].check_values(ranges[name])
    return ranges


def read_cases(point: Point, vectors: Sequence[Vector], host: Host, parameters: Sequence[Parameter]) -> list[Vector]:
    """Those of a file's vectors that hold for the point, in the form that a `Runner` takes."""
    cases = []
    for number, vector in enumerate(vectors, 1):
        with within(f"vector {number}"):
            if not holds(parse_condition(vector.when, point.kernel.knobs), point.knobs):
                continue
            is_plain = point.kernel.operation == "call"
            cases.append(_call(vector, channels(parameters)) if is_plain else _operation(point, vector, host))
    return cases


def _call(vector: Vector, parameters: Sequence[Parameter]) -> Vector:
    """What is not given is zeros, or an empty stream."""
    inputs = {each.name: each for each in parameters if each.name != RETURN}
    outputs = {each.name: each for each in parameters if each.writable}
    _require_names(vector.given, inputs, "argument")
    _require_names(vector.expect, outputs, "output")
    given = {name: _checked(each, vector.given.get(name, [])) for name, each in inputs.items()}
    return Vector(
        {
            name: values + [0] * (inputs[name].size - len(values)) * (not inputs[name].stream)
            for name, values in given.items()
        },
        {name: _checked(outputs[name], values) for name, values in vector.expect.items()},
    )


def _checked(parameter: Parameter, value: Any) -> list[int]:
    try:
        elements = _flat(value)
    except TypeError:
        raise InputError(f"{parameter.name} takes whole numbers, not {value!r:.80}") from None
    parameter.check_span(0, 0 if parameter.stream else len(elements))
    parameter.check_values(elements)
    return elements


def _operation(point: Point, vector: Vector, host: Host) -> Vector:
    names, needed = (operand_names(point.kernel.operation, optional) for optional in (True, False))
    if not set(needed) <= set(vector.given) <= set(names):
        raise InputError(f"given must hold {', '.join(needed)}")
    _require_names(vector.expect, [RESULT], "output")
    given = {name: from_stored(vector.given[name]) for name in names if name in vector.given}
    operation(point.kernel.operation).validate(host, point.knobs, *given.values())
    return Vector(given, {name: from_stored(value) for name, value in vector.expect.items()})
