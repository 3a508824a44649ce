"""Every schema file for a library's class, with the real library as the judge.

Made-up configurations are fitted by the library and checked by lalite; one is legal if the
library fits it on any of several small data sets. Points of each search space are
 fitted with deprecation warnings as errors. `--show` lists each disagreement.
"""

import argparse
import sys
from pathlib import Path

from common import print_row
from joblib import Parallel, delayed

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from catalogue_conformance import LIBRARY_FAMILIES, Tally, is_judged, judged, sampled
from catalogue_examples import NAMES

from lalite.schemas.catalogue import catalogue


def verdicts_on(name, options):
    made_up = list(judged(name, options.made_up, options.seed))
    return made_up, list(sampled(name, options.sampled, options.seed, quick=False))


def share(part, whole):
    return f"{len(part):,} of {len(whole):,} ({len(part) / max(len(whole), 1):.2%})"


def report(title, results):
    """Print one row, and give the disagreements."""
    made_up = [verdict for verdicts, _ in results for verdict in verdicts]
    points = [verdict for _, verdicts in results for verdict in verdicts]
    legal, refused, illegal, accepted, unsuited = Tally.of(made_up)
    failed = [verdict for verdict in points if verdict.error]
    shares = share(refused, legal), share(accepted, illegal), share(unsuited, legal)
    print_row(
        title, len(results), f"{len(made_up) + len(points):,}", *shares, share(failed, points)
    )
    return [*refused, *failed, *accepted]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(filter(is_judged, NAMES)))
    parser.add_argument("--made-up", type=int, default=100, help="for each operator")
    parser.add_argument("--sampled", type=int, default=10, help="for each operator")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    found = Parallel(options.jobs)(delayed(verdicts_on)(name, options) for name in options.names)
    results = dict(zip(options.names, found, strict=True))

    headings = "Legal, refused", "Illegal, accepted", "Legal, fails on this data", "Sampled, failed"
    print_row("Family", "Operators", "Configurations", *headings, header=True)
    for family in LIBRARY_FAMILIES:
        report(
            family, [each for name, each in results.items() if catalogue()[name].family == family]
        )
    for verdict in report("all", found) * options.show:
        print(verdict.case, "->", " ".join((verdict.error or verdict.refusal).split())[:200])


if __name__ == "__main__":
    main()
