#!/usr/bin/env python3
"""Derives every constant and polynomial of the built-in math library.

Writes constants_float.cl and constants_double.cl in crates/middle/builtins/library. Needs mpmath.
With --check, writes nothing and fails if the files differ from what it derives.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import mpmath as mp  # type: ignore[import-untyped]

Real: TypeAlias = Any  # mpmath has no type information.
Function: TypeAlias = Callable[[Real], Real]

LIBRARY = Path(__file__).resolve().parent.parent / "crates/middle/builtins/library"
GRID_POINTS = 400
mp.mp.prec = 256


@dataclass(frozen=True)
class Format:
    """A binary floating-point format."""

    name: str
    width: int
    precision: int
    suffix: str

    @property
    def bias(self) -> int:
        return (1 << (self.width - self.precision - 1)) - 1

    def round(self, value: Real, spare_bits: int = 0) -> Real:
        with mp.workprec(self.precision - spare_bits):
            return +value

    def literal(self, value: Real) -> str:
        digits, exponent = float(self.round(mp.mpf(value))).hex().split("p")
        return f"{digits.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"


FLOAT = Format("float", 32, 24, "f")
DOUBLE = Format("double", 64, 53, "")


@dataclass(frozen=True)
class Polynomial:
    """A polynomial P that minimises the largest |weight * (P - target)| on an interval."""

    name: str
    meaning: str
    target: Function
    weight: Function
    low: Real
    high: Real
    float_terms: int
    double_terms: int


def remez(grid: list[Real], values: list[Real], weights: list[Real], terms: int) -> list[Real]:
    """Remez's exchange algorithm on a grid. Returns the coefficients, lowest power first."""
    reference = [len(grid) * (2 * i + 1) // (2 * terms + 2) for i in range(terms + 1)]
    while True:
        rows = [[grid[at] ** j for j in range(terms)] + [(-1) ** i / weights[at]] for i, at in enumerate(reference)]
        *coefficients, level = mp.lu_solve(mp.matrix(rows), mp.matrix([values[at] for at in reference]))
        errors = [w * (mp.polyval(coefficients[::-1], x) - y) for x, y, w in zip(grid, values, weights)]
        if max(map(abs, errors)) < abs(level) * 1.001:
            return list(coefficients)
        peaks: list[int] = []
        for at, error in enumerate(errors):
            if abs(error) < abs(level) * 0.999999:
                continue
            if not peaks or (error > 0) != (errors[peaks[-1]] > 0):
                peaks.append(at)
            elif abs(error) > abs(errors[peaks[-1]]):
                peaks[-1] = at
        while len(peaks) > terms + 1:
            peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
        reference = peaks


def fit(polynomial: Polynomial, terms: int, form: Format) -> tuple[list[Real], Real]:
    """Returns representable coefficients and their largest weighted error.

    The leading coefficients are rounded one at a time, so that the rest make up for each rounding.
    """
    middle, radius = (
        (polynomial.high + polynomial.low) / 2,
        (polynomial.high - polynomial.low) / 2,
    )
    grid = [middle - radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * GRID_POINTS)) for i in range(GRID_POINTS)]
    targets = [polynomial.target(x) for x in grid]
    scales = [abs(polynomial.weight(x)) for x in grid]
    values, weights = targets, scales
    fixed: list[Real] = []
    while len(fixed) < min(3, terms - 1):
        fixed.append(form.round(remez(grid, values, weights, terms - len(fixed))[0]))
        values = [(y - fixed[-1]) / x for x, y in zip(grid, values)]
        weights = [w * abs(x) for x, w in zip(grid, weights)]
    fixed += [form.round(c) for c in remez(grid, values, weights, terms - len(fixed))]
    return fixed, max(abs(w * (mp.polyval(fixed[::-1], x) - y)) for x, y, w in zip(grid, targets, scales))


def odd_tail(function: Function, *leading: Real) -> Function:
    """For f(x) = leading[0] x + leading[1] x^3 + ... + x^(2n+1) P(x^2), returns P."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - mp.polyval(leading[::-1], z)) / z ** len(leading)


def odd_weight(function: Function, power: int) -> Function:
    """Turns an error in P into the relative error of f, where f(x) ends in x^power P(x^2)."""
    return lambda z: mp.sqrt(z) ** power / function(mp.sqrt(z))


def polynomials(form: Format) -> list[Polynomial]:
    zero, one, half = mp.mpf(0), mp.mpf(1), mp.mpf(0.5)
    exp_end = mp.ln2 / 2 + 0.0002
    log_end = (3 - 2 * mp.sqrt(2)) ** 2 * 1.0001
    # The quadrant of a large float is found with a rounded 2/pi, which widens the interval.
    trig_end = (mp.pi / 4 + (0.006 if form is FLOAT else 0.0001)) ** 2
    erfc_centre, erfc_end = (2, 10.1) if form is FLOAT else (4, 27.3)
    erf_end = 4 if form is FLOAT else 6
    third, slope = form.round(2 * one / 3), form.round(1 - mp.euler)

    def exp_tail(r: Real) -> Real:
        return (mp.expm1(r) - r - r * r / 2) / r**3

    def log_ratio(s: Real) -> Real:
        return 2 * mp.atanh(s)

    def cos_tail(z: Real) -> Real:
        return (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2

    def scaled_erfc(t: Real) -> Real:
        x = erfc_centre * (1 + t) / (1 - t)
        return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x)

    def stirling(w: Real) -> Real:
        x = 1 / mp.sqrt(w)
        return x * (mp.loggamma(x) - (x - half) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    # fmt: off
    return [
        Polynomial("exp", "e^r = 1 + r + r^2/2 + r^3 P(r)",
                   exp_tail, lambda r: r**3 / mp.exp(r), -exp_end, exp_end, 4, 9),
        Polynomial("expm1", "e^r - 1 = r + r^2/2 + r^3 P(r)",
                   exp_tail, lambda r: r**3 / mp.expm1(r), -exp_end, exp_end, 5, 10),
        Polynomial("sinh", "sinh r = r + r^3 P(r^2)",
                   odd_tail(mp.sinh, 1), odd_weight(mp.sinh, 3), zero, exp_end**2, 3, 5),
        Polynomial("cosh", "cosh r = 1 + r^2 P(r^2)",
                   lambda z: (mp.cosh(mp.sqrt(z)) - 1) / z, lambda z: z, zero, exp_end**2, 3, 6),
        Polynomial("log", "log((1 + s) / (1 - s)) = 2s + s^3 P(s^2)",
                   odd_tail(log_ratio, 2), odd_weight(log_ratio, 3), zero, log_end, 3, 7),
        Polynomial("precise_log", "log((1 + s) / (1 - s)) = 2s + TWO_THIRDS s^3 + s^5 P(s^2)",
                   odd_tail(log_ratio, 2, third + form.round(2 * one / 3 - third)), odd_weight(log_ratio, 5),
                   zero, log_end, 4, 8),
        Polynomial("sin", "sin r = r + r^3 P(r^2)",
                   odd_tail(mp.sin, 1), odd_weight(mp.sin, 3), zero, trig_end, 3, 6),
        Polynomial("cos", "cos r = 1 - r^2/2 + r^4 P(r^2)",
                   cos_tail, lambda z: z * z / mp.cos(mp.sqrt(z)), zero, trig_end, 3, 6),
        Polynomial("atan", "atan t = t + t^3 P(t^2)",
                   odd_tail(mp.atan, 1), odd_weight(mp.atan, 3), zero, one / 4, 6, 13),
        Polynomial("asin", "asin s = s + s^3 P(s^2)",
                   odd_tail(mp.asin, 1), odd_weight(mp.asin, 3), zero, one / 4, 6, 13),
        Polynomial("cbrt", "(1 + f)^(-1/3) = P(f)",
                   lambda f: 1 / mp.cbrt(1 + f), lambda f: mp.cbrt(1 + f), zero, one, 6, 6),
        Polynomial("erf", "erf x = x + x P(x^2)",
                   lambda z: odd_tail(mp.erf)(z) - 1, odd_weight(mp.erf, 1), zero, one, 7, 13),
        Polynomial("log_erfc", "log erfc(1 + t) = P(t), as far as erf needs it",
                   lambda t: mp.log(mp.erfc(1 + t)), lambda t: mp.erfc(1 + t) + 8 * mp.erfc(erf_end),
                   zero, one * erf_end - 1, 7, 18),
        Polynomial("erfc", f"(1 + 2x) e^(x^2) erfc x = 1 + P((x - {erfc_centre}) / (x + {erfc_centre}))",
                   lambda t: scaled_erfc(t) - 1, lambda t: 1 / scaled_erfc(t),
                   -one, (one * erfc_end - erfc_centre) / (erfc_end + erfc_centre), 11, 23),
        Polynomial("lgamma", "lgamma(2 + t) = LGAMMA_SLOPE t + t^2 P(t)",
                   lambda t: (mp.loggamma(2 + t) / t - slope - form.round(1 - mp.euler - slope)) / t,
                   lambda t: t * t / mp.loggamma(2 + t), -half, half, 9, 19),
        Polynomial("stirling", "lgamma x = (x - 1/2) log x - x + log(2 pi)/2 + P(1 / x^2) / x",
                   stirling, mp.sqrt, zero, one / 64, 3, 6),
        Polynomial("fast_exp2", "2^r = 1 + r P(r)",
                   lambda r: (2**r - 1) / r, lambda r: r / 2**r, zero, one, 5, 0),
        Polynomial("fast_log2", "log2(1 + f) = f P(f)",
                   lambda f: mp.log(1 + f, 2) / f, lambda f: f / mp.log(1 + f, 2),
                   mp.sqrt(half) - 1, mp.sqrt(2) - 1, 8, 0),
        Polynomial("fast_sin", "sin r = r + r^3 P(r^2)",
                   odd_tail(mp.sin, 1), odd_weight(mp.sin, 3), zero, (mp.pi / 2 + 0.006) ** 2, 4, 0),
        Polynomial("fast_atan", "atan t = t + t^3 P(t^2)",
                   odd_tail(mp.atan, 1), odd_weight(mp.atan, 3), zero, one, 8, 0),
    ]
    # fmt: on


def evaluation(coefficients: list[str]) -> Iterator[str]:
    """Horner's rule. A long polynomial runs its high terms as two chains, which halves their latency."""

    def chain(name: str, variable: str, terms: list[str]) -> Iterator[str]:
        yield f"real {name} = fma({terms[-1]}, {variable}, {terms[-2]});"
        yield from (f"{name} = fma({name}, {variable}, {term});" for term in reversed(terms[:-2]))

    if len(coefficients) < 9:
        yield from chain("p", "x", coefficients)
    else:
        yield "real square = x * x;"
        yield from chain("even", "square", coefficients[2::2])
        yield from chain("odd", "square", coefficients[3::2])
        yield f"real p = fma(fma(odd, x, even), x, {coefficients[1]});"
        yield f"p = fma(p, x, {coefficients[0]});"
    yield "return p;"


def constants(form: Format) -> Iterator[str]:
    """NAME is the nearest number, NAME_LO the nearest to what that leaves, and NAME_LOWER likewise."""
    one = mp.mpf(1)
    table = [
        ("LN2", mp.ln2, 2),
        ("LN10", mp.ln10, 2),
        ("LOG2_E", 1 / mp.ln2, 2),
        ("LOG10_E", 1 / mp.ln10, 2),
        ("LOG10_2", mp.log10(2), 2),
        ("PI", +mp.pi, 2),
        ("HALF_PI", mp.pi / 2, 3),
        ("ONE_OVER_PI", 1 / mp.pi, 2),
        ("TWO_OVER_PI", 2 / mp.pi, 1),
        ("SQRT_HALF", mp.sqrt(0.5), 1),
        ("ONE_THIRD", one / 3, 1),
        ("TWO_THIRDS", 2 * one / 3, 2),
        ("CBRT_HALF", mp.cbrt(0.5), 1),
        ("CBRT_QUARTER", mp.cbrt(0.25), 1),
        ("LGAMMA_SLOPE", 1 - mp.euler, 2),
        ("HALF_LOG_TWO_PI", mp.log(2 * mp.pi) / 2, 2),
    ]
    for name, value, parts in table:
        for suffix in ["", "_LO", "_LOWER"][:parts]:
            yield f"#define {name}{suffix} {form.literal(value)}"
            value -= form.round(value)
    yield "// These end in enough zeros that multiplying them by an exponent, or by up to 4, is exact."
    for name, value, spare_bits in [
        ("SHORT_LN2", mp.ln2, form.width - form.precision),
        ("QUARTER_PI", mp.pi / 4, 2),
    ]:
        short = form.round(value, spare_bits)
        yield f"#define {name} {form.literal(short)}"
        yield f"#define {name}_LO {form.literal(value - short)}"


def table(declaration: str, items: list[str], per_line: int) -> Iterator[str]:
    yield f"constant {declaration}[{len(items)}] = {{"
    for start in range(0, len(items), per_line):
        yield "    " + ", ".join(items[start : start + per_line]) + ","
    yield "};"


def two_over_pi_words(form: Format) -> list[str]:
    count = (form.bias - form.precision + form.width) // form.width + 4
    with mp.workprec(count * form.width + 64):
        digits = int(mp.ldexp(2 / mp.pi, (count - 1) * form.width))
    words = [(digits >> (form.width * i)) % (1 << form.width) for i in reversed(range(count))]
    return [f"0x{word:0{form.width // 4}x}{'u' if form is FLOAT else 'ul'}" for word in words]


def lgamma_zeros(form: Format) -> Iterator[str]:
    for half_steps in range(4, 24 if form is FLOAT else 38):
        pole, direction = -((half_steps + 1) // 2), 1 if half_steps % 2 else -1
        near, far = mp.mpf(0), mp.mpf(0.5)
        for _ in range(200):
            middle = (near + far) / 2
            near, far = (middle, far) if abs(mp.gamma(pole + direction * middle)) > 1 else (near, middle)
        zero = pole + direction * near
        yield form.literal(zero)
        yield form.literal(zero - form.round(zero))


def source(form: Format) -> Iterator[str]:
    yield f"//! Constants and polynomials in {form.name}. Written by scripts/coefficients.py: do not edit."
    yield ""
    yield from constants(form)
    yield ""
    yield "// A word of zeros, then the binary digits of 2/pi."
    yield from table("word two_over_pi_words", two_over_pi_words(form), 256 // form.width)
    yield ""
    yield "// The zero of lgamma in each half-unit interval below -2, as a high and a low part."
    yield from table("real lgamma_zeros", list(lgamma_zeros(form)), 4)
    for polynomial in polynomials(form):
        terms = polynomial.float_terms if form is FLOAT else polynomial.double_terms
        if terms == 0:
            continue
        coefficients, error = fit(polynomial, terms, form)
        interval = f"[{mp.nstr(polynomial.low, 4)}, {mp.nstr(polynomial.high, 4)}]"
        yield ""
        yield f"// {polynomial.meaning}, for P on {interval}; error 2^{float(mp.log(error, 2)):.1f}."
        yield f"real {polynomial.name}_polynomial(real x) {{"
        yield from (f"    {line}" for line in evaluation([form.literal(c) for c in coefficients]))
        yield "}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check",
        action="store_true",
        help="compare with the files instead of writing them",
    )
    check = parser.parse_args().check
    for form in (FLOAT, DOUBLE):
        path = LIBRARY / f"constants_{form.name}.cl"
        text = "\n".join(source(form)) + "\n"
        if not check:
            path.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path} is out of date: run scripts/coefficients.py")


if __name__ == "__main__":
    main()
