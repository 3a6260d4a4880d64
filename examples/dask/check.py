#!/usr/bin/env python3
"""Checks that the cluster's result equals one machine's, also when a worker is killed midway."""

import os
import signal

import numpy as np
from cluster import collatz, histogram, local_cluster, steps_below
from dask.distributed import Client, as_completed, futures_of

COUNT = 1 << 23
CHUNK = 1 << 17


def main() -> None:
    np.testing.assert_array_equal(collatz(np.array([1, 6, 27, 837_799], np.uint64)), [0, 8, 111, 524])
    expected = np.bincount(collatz(np.arange(COUNT, dtype=np.uint64)))
    with local_cluster() as cluster, Client(cluster) as client:
        counts = client.compute(histogram(steps_below(COUNT, CHUNK))).result()
        np.testing.assert_array_equal(np.trim_zeros(counts, "b"), expected)

        # The chunks are kept, so the worker that is killed takes finished work with it.
        chunks = client.persist(steps_below(COUNT, CHUNK))
        first = next(as_completed(futures_of(chunks)))
        (victim,) = client.run(os.getpid, workers=client.who_has([first])[first.key][:1]).values()
        os.kill(victim, signal.SIGKILL)
        counts = client.compute(histogram(chunks)).result()
        np.testing.assert_array_equal(np.trim_zeros(counts, "b"), expected)
    print("the cluster agrees with one machine, with and without a lost worker")


if __name__ == "__main__":
    main()
