"""Seeded damage to texts, JSON values and bytes, and a child process to read the results in."""

import copy
import random
import re
import subprocess
import sys
from pathlib import Path

from lalite.errors import LaliteError

MEMORY_CAP = 3 * 2**30
ODD_VALUES = [
    *(None, True, -1, 0, 2**70, 1e308, float("nan"), "", "os.system", "LR", "\x00", "x" * 5000),
    *([], {}, [[]], [None, 1], {"operator": "LR"}, {"import": "os.system"}, {"choice": []}),
    *({"type": "wrong"}, {"$ref": "#"}, {"not": {}}, {"enum": []}, {"array": 10**9}, {"same": 0}),
]
ODD_WORDS = [
    *"()[]{},.=&|*-:;'\\\n\x00",
    *(">>", "**", "None", "True", "1e999", "0", "-1", "lambda", "import", "__class__", "LR"),
    *("Concat", "Float", "Enum", "AnyOf", "Not", "Object", "make_operator", "make_union"),
    *(".freeze_trainable()", ".customize_schema()", "9" * 5000, "()", "[]", "{}", "float('nan')"),
]


def damaged_text(text, rng):
    words = re.findall(r"\w+|>>|.|\n", text)
    for _ in range(rng.choice([1, 1, 2, 4])):
        place = rng.randrange(len(words))
        word = rng.choice(rng.choice([ODD_WORDS, words]))
        words[place] = rng.choice(["", word, word, words[place] + word])
    return "".join(words)


def damaged_json(value, rng):
    root = [copy.deepcopy(value)]
    places, pending = [], [root]
    for holder in pending:
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                pending.append(holder[key])
    (holder, key), (donor, given) = rng.choice(places), rng.choice(places)
    if holder is not root and rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(rng.choice([donor[given], rng.choice(ODD_VALUES)]))
    return root[0]


def damaged_bytes(content, rng):
    start = rng.randrange(len(content))
    end = rng.choice([start + 1, start + 1, start + rng.randrange(200), len(content)])
    return content[:start] + rng.randbytes(rng.choice([0, 1, 1, 8])) + content[end:]


def refusals(read, make_input, rounds):
    """How many inputs `read` refuses. Any error but lalite's own is let through."""
    refused = 0
    for seed in range(rounds):
        try:
            read(given := make_input(random.Random(seed)))
        except LaliteError:
            refused += 1
        except Exception as error:
            error.add_note(f"Seed {seed}: {given!r:.2000}")
            raise
    return refused


def run_capped(test_file, function, *arguments):
    """Call a test module's function in a process with little memory and a deadline."""
    code = (
        "import resource, runpy, sys\n"
        f"sys.path.append({str(Path(__file__).parent)!r})\n"
        f"function = runpy.run_path({test_file!r})[{function.__name__!r}]\n"
        f"resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}))\n"
        f"function(*{arguments!r})"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-4000:]
