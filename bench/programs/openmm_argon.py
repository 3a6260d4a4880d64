"""OpenMM moves 4,096 atoms of argon, with a cut-off and a periodic box."""

from collections.abc import Callable
from typing import Any

import job
import numpy as np
import openmm

SIDE, SPACING = 16, 0.38
SYSTEM, FORCE = openmm.System(), openmm.NonbondedForce()
SYSTEM.setDefaultPeriodicBoxVectors(*(np.eye(3) * SIDE * SPACING))
FORCE.setNonbondedMethod(FORCE.CutoffPeriodic)
for _ in range(SIDE**3):
    SYSTEM.addParticle(39.9)
    FORCE.addParticle(0, 0.34, 0.99)
SYSTEM.addForce(FORCE)
PLACES = np.indices([SIDE] * 3).reshape(3, -1).T * SPACING + np.random.default_rng(0).normal(0, 0.01, (SIDE**3, 3))


def simulation(platform: str) -> Callable[[], Any]:
    context = openmm.Context(SYSTEM, openmm.VerletIntegrator(0.002), openmm.Platform.getPlatformByName(platform))
    context.setPositions(PLACES)

    def step() -> Any:
        context.getIntegrator().step(10)
        return context.getState(getEnergy=True).getPotentialEnergy()

    return step


job.run(lambda: simulation("OpenCL"), lambda energy: abs(energy / simulation("Reference")() - 1) < 1e-3, 10)
