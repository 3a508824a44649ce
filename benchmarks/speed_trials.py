"""100 trials of TPE on one space: lalite beside Optuna, with and without its pruner, and Lale.

The peers together take a minute for each run. So the default is one run for each table, with a
seed of its own, on 1,000 training rows. `--full` runs five seeds on all the rows of every table
(500,000 of the large one), which takes many hours; `--boosting` adds a booster to the space.
"""

import argparse
import json
import statistics
import subprocess
from itertools import product

import pandas as pd
import speed_tuners
from common import peer_python, print_row
from speed_tables import LARGE, LARGE_ROWS, NAMES


def measure(tuner, *settings):
    """A tuner's seconds and hold-out score."""
    if tuner != "Lale":
        return speed_tuners.run(tuner, *settings)
    command = [peer_python("lale"), speed_tuners.__file__, json.dumps(settings)]
    return json.loads(subprocess.check_output(command).splitlines()[-1])


def runs(options):
    """Each run's table, row count and seed."""
    if options.full:
        for name, seed in product(options.tables or NAMES, range(5)):
            yield name, LARGE_ROWS if name == LARGE else None, seed
    else:
        for index, name in enumerate(options.tables or NAMES):
            for seed in range(index, index + options.seeds):
                yield name, options.rows, seed


def main():
    peers = list(speed_tuners.TUNERS)[1:]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--peers", nargs="+", choices=peers, default=peers)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=1, help="for each table")
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--boosting", action="store_true")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    tuners, times, scores = ["lalite", *options.peers], [], []

    print_row("Table", "Seed", *(f"{tuner}: time, hold-out" for tuner in tuners), header=True)
    for name, rows, seed in runs(options):
        settings = name, rows, options.trials, seed, options.boosting, options.cpu_time
        results = [measure(tuner, *settings) for tuner in tuners]
        print_row(name, seed, *(f"{seconds:.1f} s, {score:.4f}" for seconds, score in results))
        times.append([seconds for seconds, _ in results])
        scores.append([score for _, score in results])

    print()
    times, scores = (pd.DataFrame(each, columns=tuners) for each in (times, scores))
    print_row("Peer", "Speed-up", "Worst", "lalite's hold-out lead", "Worst", header=True)
    for peer in options.peers:
        ratios, leads = times[peer] / times["lalite"], scores["lalite"] - scores[peer]
        speed = f"{statistics.geometric_mean(ratios):.1f}x", f"{ratios.min():.1f}x"
        print_row(peer, *speed, f"{leads.mean():+.4f} ± {leads.sem():.4f}", f"{leads.min():+.4f}")


if __name__ == "__main__":
    main()
