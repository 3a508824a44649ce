"""The commands and their help. Each imports its work only when it is run, so help is quick."""

import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option, Typer

from lalite import __version__
from lalite.cli.command import Answer, as_command
from lalite.cli.tables.reading import Reading

app = Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich would double the time that help takes
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Pipeline = Annotated[str, Argument(help="Pipeline text, or a .py, .json or .lalite file.")]
Table = Annotated[
    str,
    Argument(help="A CSV, TSV or Parquet file; or iris, wine, digits, diabetes, breast_cancer."),
]
Data = Annotated[str | None, Option(metavar="FILE", help="A table that the pipeline must suit.")]
Target = Annotated[str | None, Option(metavar="COLUMN", help="The column to predict.")]
Drop = Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave out. May be repeated.")]
Text = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN", help="Read as labels just as written, even if they look like numbers."
    ),
]
Trust = Annotated[
    list[str] | None,
    Option(metavar="MODULE.NAME", help="A class or function of your own that may be imported."),
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Default: standard output.")
]


def command(*examples: str) -> Any:
    """Add a function to the program, with these examples under its help."""
    epilog = "\n\n".join(["Examples:", *examples])
    return lambda work: app.command(epilog=epilog)(as_command(work))


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"lalite {__version__}")
        raise Exit


@app.callback(epilog="Try: lalite tune wine --time 20 -o wine-run")
def program(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Typed machine-learning pipelines: checked before any fit, tuned from their schemas."""


@command(
    "lalite tune credit.csv --target Status --time 60 -o run",
    'lalite tune wine --pipeline "StandardScaler >> (LR | KNN)" --max-evals 30',
)
def tune(
    file: Table,
    reading: Reading,
    target: Target = None,
    pipeline: Annotated[
        str | None, Option(help="Text or a file. Default: a plan made for the data.")
    ] = None,
    optimizer: Annotated[
        Literal["hyperopt", "random", "grid", "smac", "gp"] | None,
        Option(case_sensitive=False, help="Default: hyperopt; with no pipeline, the Auto search."),
    ] = None,
    max_evals: Annotated[int | None, Option(min=1, help="The most trials.")] = None,
    time: Annotated[float | None, Option(metavar="SECONDS", help="The search's budget.")] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="For the split and the search.")] = 0,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Default: named for the run.")
    ] = None,
    scoring: Annotated[str | None, Option(metavar="NAME", help="Such as roc_auc.")] = None,
    task: Annotated[
        Literal["classification", "regression"] | None,
        Option(help="Default: as the pipeline, or else the target, suggests."),
    ] = None,
    holdout: Annotated[
        float, Option(min=0.01, max=0.9, help="The share of rows that the search never sees.")
    ] = 0.25,
    groups: Annotated[
        str | None, Option(metavar="COLUMN", help="Rows alike in this are never split up.")
    ] = None,
    drop: Drop = None,
    text: Text = None,
    jobs: Annotated[int, Option(help="Trials at a time; -1 for one on each core.")] = 1,
    trust: Trust = None,
) -> Answer:
    """Search for the best pipeline for a table.

    The winner is scored on held-out rows and saved with a report. The same command again resumes.
    """
    from lalite.cli import inputs, tuning

    planned = inputs.pipeline_from(pipeline, trust) if pipeline is not None else None
    data = inputs.training_data(file, reading, target, groups, drop, text)
    run = tuning.Run(data, planned, optimizer, scoring, task, holdout, seed)
    return tuning.tune(run, output, max_evals=max_evals, max_opt_time=time, n_jobs=jobs)


@command("lalite predict run/model.lalite new.csv --keys id -o predictions.csv")
def predict(
    model: Annotated[Path, Argument(help="A file from lalite tune or lalite.save.")],
    file: Table,
    reading: Reading,
    as_json: bool,
    keys: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Copied to the output. May be repeated.")
    ] = None,
    output: Output = None,
    trust: Trust = None,
) -> Answer:
    """Write a saved model's prediction for each row, as CSV. Files of any length stream through."""
    from lalite.cli import predicting, writing

    frames = predicting.predictions(model, file, reading, keys or [], trust)
    return writing.write_frames(frames, output, as_json, inputs=[model, Path(file)])


@command(
    "lalite forecast sales.csv --value units --time month --horizon 12",
    'lalite forecast sales.csv --value units --horizon 12 --pipeline "AutoARIMA(period=12)"',
    "lalite forecast shops.csv --value units --time day --id shop --horizon 14 -o next.csv",
)
def forecast(
    file: Annotated[str, Argument(help="A CSV, TSV or Parquet file.")],
    reading: Reading,
    as_json: bool,
    value: Annotated[str, Option(metavar="COLUMN", help="The column to forecast.")],
    horizon: Annotated[int, Option(min=1, help="How many steps ahead.")],
    time: Annotated[
        str | None, Option(metavar="COLUMN", help="Dates or step numbers. Default: row order.")
    ] = None,
    id: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Tells the series apart; may be repeated.")
    ] = None,
    pipeline: Annotated[str, Option(help="A forecaster, as text or a file.")] = "AutoARIMA()",
    level: Annotated[float, Option(help="The interval's coverage, in percent.")] = 95,
    jobs: Annotated[int, Option(help="Series at a time; -1 for one on each core.")] = 1,
    output: Output = None,
    trust: Trust = None,
) -> Answer:
    """Forecast one series or many, with intervals, as CSV."""
    from lalite.cli import forecasting, inputs, writing

    forecaster = inputs.pipeline_from(pipeline, trust)
    series = forecasting.read_series(file, reading, value, time, id or [])
    frame = forecasting.forecast(forecaster, series, horizon, level, jobs)
    answer = writing.write_frames([frame], output, as_json, inputs=[Path(file)])
    return forecasting.judged(answer, frame)


@command('lalite check "PCA >> LR(C=0.5)"', "lalite check pipeline.py --data train.csv --target y")
def check(
    pipeline: Pipeline,
    reading: Reading,
    data: Data = None,
    target: Target = None,
    drop: Drop = None,
    text: Text = None,
    trust: Trust = None,
) -> Answer:
    """Validate a pipeline, and that it suits a table. Nothing is fitted. Exits with 1 if not."""
    from lalite.cli import describing, inputs

    operator = inputs.pipeline_from(pipeline, trust)
    return describing.check(operator, *inputs.optional_data(data, reading, target, drop, text))


@command('lalite draw "(PCA & NoOp) >> Concat >> (LR | KNN)" -o plan.svg')
def draw(
    pipeline: Pipeline,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="Ends in .svg, .png or .pdf.")
    ],
    trust: Trust = None,
) -> Answer:
    """Draw a pipeline's graph."""
    from lalite.cli import inputs

    inputs.pipeline_from(pipeline, trust).visualize(output)
    return Answer({"ok": True, "output": output}, [f"Wrote {output}"])


@command('lalite space "PCA >> (LR | KNN)"', 'lalite space "LR | KNN" --format grid --json')
def space(
    pipeline: Pipeline,
    reading: Reading,
    format: Annotated[
        Literal["outline", "grid", "flat", "hyperopt"], Option(help="The form to print.")
    ] = "outline",
    points: Annotated[int, Option(min=1, help="A grid's values for each range.")] = 3,
    data: Data = None,
    target: Target = None,
    trust: Trust = None,
) -> Answer:
    """Print what a search over a pipeline may try."""
    from lalite.cli import describing, inputs

    operator = inputs.pipeline_from(pipeline, trust)
    found = operator.search_space(*inputs.optional_data(data, reading, target))
    return describing.space(found, format, points)


@command("lalite ops", "lalite ops LR")
def ops(name: Annotated[str | None, Argument(help="An operator.")] = None) -> Answer:
    """List the operators, or describe one."""
    from lalite.cli import describing

    return describing.operators() if name is None else describing.operator(name)


@command("lalite schema my_models.Smoother")
def schema(path: Annotated[str, Argument(metavar="MODULE.CLASS")]) -> Answer:
    """Draft the schema of a class of your own. This imports the class."""
    from lalite.cli import describing

    return describing.drafted(path)


def main() -> None:
    """Run the command that the process's arguments name."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not fail on a poor terminal
    app(prog_name="lalite")
