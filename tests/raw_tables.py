"""A made-up table with every kind of column, each of which tells something of the target."""

import numpy as np
import pandas as pd

WORDS = "the parcel came late again with a note about our order from last week".split()  # noqa: SIM905


def raw_table(rows=300, seed=0):
    """The frame, and a number for each row that its columns explain."""
    rng = np.random.default_rng(seed)
    amount, is_angry = rng.normal(size=rows), rng.random(rows) < 0.5
    colour, shop = rng.choice(["red", "green", "blue"], rows), rng.integers(40, size=rows)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=rows), "D")
    moods = np.where(is_angry, "awful", "lovely")
    frame = pd.DataFrame(
        {
            "customer_id": rng.permutation(rows) + 1000 * seed,
            "token": [f"{seed}-{rng.integers(2**60):x}" for _ in range(rows)],
            "amount": np.where(rng.random(rows) < 0.1, np.nan, amount),
            "children": pd.array(rng.choice([0, 1, 2, None], rows), dtype="Int64"),
            "colour": np.where(rng.random(rows) < 0.1, None, colour),
            "shop": [f"s{each}" for each in shop],
            "day": day,
            "written": day.strftime("%d/%m/%Y"),
            "review": [" ".join([*rng.choice(WORDS, 5), mood]) for mood in moods],
            "country": "NZ",
            "empty": np.nan,
        },
        index=rng.permutation(rows),
    )
    signal = amount + 2 * is_angry + (colour == "red") + (day.day_of_week >= 5) - 1.6
    return frame, np.asarray(signal + rng.normal(scale=0.3, size=rows))


def labelled_table(rows=300, seed=0):
    """The same with the labels "no" and "yes"."""
    frame, signal = raw_table(rows, seed)
    return frame, pd.Series(np.where(signal > 0, "yes", "no"), index=frame.index)
