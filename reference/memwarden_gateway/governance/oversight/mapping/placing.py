"""Gives each cluster a disc of its own, and each memory a place in it. A unit is about the gap between two memories."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .likeness import Matrix

Points: TypeAlias = NDArray[np.complex128]

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# Above a half, a disc is denser towards its middle.
_CORE = 0.68
_GAP = 0.62
_WIDE = 1.9
_TRIED_ANGLES = np.exp(2j * np.pi * np.arange(48) / 48)
# Discs of one size would otherwise fall into rows.
_SECOND_DISC = np.exp(-0.45j)
_POWER_STEPS = 16


def radius_of(size: int) -> float:
    return math.sqrt(size) + 0.5


def centres(sizes: Sequence[int], ties: Matrix) -> Points:
    """Puts each disc beside those that it is tied to, in a shape that is wider than it is high."""
    radii = np.array(list(map(radius_of, sizes)))
    radii += _GAP * radii.mean() / 2
    placed = np.zeros(len(sizes), np.complex128)
    placed[1:2] = radii[:2].sum() * _SECOND_DISC
    for disc in range(2, len(sizes)):
        others, reach = placed[:disc], radii[:disc] + radii[disc]
        tried = (others[:, None] + reach[:, None] * _TRIED_ANGLES).ravel()
        distances = abs(tried[:, None] - others)
        offset = tried - others.mean()
        cost = np.hypot(offset.real / _WIDE, offset.imag)
        if pull := ties[disc, :disc].sum():
            cost += 0.3 * distances @ ties[disc, :disc] / pull
        cost[(distances < reach - 1e-6).any(axis=1)] = np.inf
        placed[disc] = tried[cost.argmin()]
    return placed


def within_disc(alike: Matrix) -> Points:
    """Seats the memories on a loose spiral, halving both by turns, so that like sits by like and none overlap."""
    size, chance = len(alike), np.random.default_rng(0)
    steps = np.arange(size)
    seats = math.sqrt(size) * (steps / size) ** _CORE * np.exp(1j * _GOLDEN_ANGLE * steps)
    seats += abs(seats) / math.sqrt(size) * 0.45 * np.exp(2j * np.pi * chance.random(size))
    wishes = _main_directions(alike, chance.standard_normal((size, 2)).astype(np.float32))
    seated = np.zeros(size, np.complex128)
    parts = [(steps, steps)]
    while parts:
        memories, free = parts.pop()
        if len(memories) == 1:
            seated[memories] = seats[free]
            continue
        spots = seats[free]
        axis = int(np.ptp(spots.imag) > np.ptp(spots.real))
        memories = memories[np.argsort(wishes[memories, axis], kind="stable")]
        free = free[np.argsort(spots.imag if axis else spots.real, kind="stable")]
        half = len(free) // 2
        parts += [(memories[:half], free[:half]), (memories[half:], free[half:])]
    return seated


def _main_directions(alike: Matrix, start: Matrix) -> Matrix:
    """The two patterns that last longest as each memory takes on its neighbours' values."""
    if len(alike) < 3:
        return start
    degrees = np.maximum(alike.sum(axis=1, keepdims=True), 1e-9)
    for _ in range(_POWER_STEPS):
        start = start + 4 * (alike @ start) / degrees
        start = np.linalg.qr(start - start.mean(axis=0))[0]
    return start
