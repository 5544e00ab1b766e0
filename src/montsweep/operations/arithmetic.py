"""Modular arithmetic on Python integers, from whichever product or power a kernel computes."""

import abc
import operator
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from montsweep.errors import InputError, WrongResult
from montsweep.operations import Host, Operation, operation

_PRODUCTS = ("montmul", "modmul")
_PUBLIC_EXPONENT = 65537


def integer(name: str, value: Any) -> int:
    """`value` as a Python integer, if it is any kind of integer."""
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"{name} takes integers, not {type(value).__name__}") from None


def _power(multiply: Callable[[int, int], int], x: int, e: int) -> int:
    """x to the power e >= 1, by a sliding window."""
    bits = f"{e:b}"
    width = 1 if len(bits) < 24 else 3 if len(bits) < 80 else 4 if len(bits) < 240 else 5
    odd_powers = [x]
    if width > 1:
        square = multiply(x, x)
        while len(odd_powers) < 1 << width - 1:
            odd_powers.append(multiply(odd_powers[-1], square))
    # A window is a lone 0, or up to `width` bits that start and end with 1.
    first, *windows = re.findall(f"0|1[01]{{0,{width - 1}}}(?<=1)", bits)
    result = odd_powers[int(first, 2) // 2]
    for window in windows:
        for _ in window:
            result = multiply(result, result)
        if window != "0":
            result = multiply(result, odd_powers[int(window, 2) // 2])
    return result


class Arithmetic(abc.ABC):
    """What a driver gains by running its host's operations."""

    host: Host
    operation: str
    R: int | None
    _operations: Mapping[str, Operation]

    @abc.abstractmethod
    def _validate(self, name: str, *operands: Any) -> None:
        """Raises InputError unless the host has this operation, and takes these operands."""

    @abc.abstractmethod
    def _run(self, name: str, *operands: Any) -> Any:
        """Validates the operands, and runs the host's operation."""

    @abc.abstractmethod
    def _operating(self, name: str) -> AbstractContextManager[None]:
        """Surrounds the steps of one operation."""

    def montmul(self, a: int, b: int, n: int) -> int:
        """a·b/R mod n, for odd n and a, b < n."""
        return int(self._run("montmul", a, b, n))

    def modmul(self, a: int, b: int, n: int) -> int:
        """a·b mod n, for odd n and a, b < n."""
        if "modmul" in self._operations or not self.R or "montmul" not in self._operations:
            return int(self._run("modmul", a, b, n))
        return self.montmul(self.montmul(a, b, n), self.R**2 % int(n), n)

    def modexp(self, x: int, e: int, n: int, public: bool = False) -> int:
        """x to the power e, mod n, for odd n and x < n. A kernel that only multiplies is driven from here.

        If e is `public`, a kernel for modexp may take less time for a shorter one.
        """
        product = next((name for name in _PRODUCTS if name in self._operations), None)
        if "modexp" in self._operations or not product:
            return int(self._run("modexp", x, e, n, public))
        x, e, n = integer("x", x), integer("e", e), integer("n", n)
        if e < 0:
            raise InputError("e must not be negative")
        self._validate(product, 0, 0, n)
        if not 0 <= x < n:
            raise InputError("x must not be negative" if x < 0 else "x is too large: it must be below the modulus n")
        if e == 0:
            return 1 % n

        def multiply(a: int, b: int) -> int:
            return int(getattr(self.host, product)(a, b, n))

        with self._operating("modexp"):
            if product == "modmul":
                return _power(multiply, x, e)
            return multiply(_power(multiply, multiply(x, self.host.R**2 % n), e), 1 % n)


def worth_timing(driver: Arithmetic, operands: tuple[Any, ...]) -> dict[str, Callable[[], object]]:
    """What a self-test sets beside the kernel's operation. The ARM has a plain product for either kind of product."""
    runs: dict[str, Callable[[], object]] = {
        "arm_operation": partial(operation(driver.operation).reference, driver.host, *operands)
    }
    if driver.operation in (*_PRODUCTS, "modexp"):
        x, y, n = operands[:3]
        if driver.operation in _PRODUCTS:
            runs["arm_operation"] = lambda: x * y % n
        runs["public"] = partial(driver.modexp, x, _PUBLIC_EXPONENT, n, public=True)
        runs["arm_public"] = partial(pow, x, _PUBLIC_EXPONENT, n)
        if runs["public"]() != runs["arm_public"]():
            raise WrongResult(f"modexp({x:#x}, {_PUBLIC_EXPONENT}, {n:#x}) is wrong")
    return runs
