"""Logs the predictions of stored models in a separate, append-only DuckDB file."""

from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pyarrow as pa

from wardcast.exceptions import ValidationError
from wardcast.files import STORAGE_VERSION
from wardcast.pipelines.settings import load_output_settings

CREATE_TABLE_SQL = (
    "create table if not exists score_log as select null::timestamp as scored_at, * from scores limit 0"
)
# A difference of at most 1e-9 in `risk` is floating-point error from the summation order.
APPEND_SCORES_SQL = """
    insert into score_log by name
    with latest as (
        from score_log
        qualify row_number() over (partition by study, episode_id, model_version order by scored_at desc) = 1
    )
    select $now as scored_at, scores.*
    from scores
    left join latest using (study, episode_id, model_version)
    where latest.risk is null or abs(latest.risk - scores.risk) > 1e-9
    order by scores.study, scores.predict_at, scores.episode_id
"""


def log_scores(scores: duckdb.DuckDBPyRelation) -> pa.Table:
    """Append `scores` to the log at `output_settings.score_log`, if set. Return the appended row count."""
    path = load_output_settings(scores).score_log
    row_count = (
        append_scores(scores.select("* exclude (output_settings)").to_arrow_table(), Path(path))
        if path
        else 0
    )
    return pa.table({"rows_added": [row_count]})


def append_scores(scores: pa.Table, path: Path) -> int:
    """Append the new or changed rows of `scores` to `path` in one transaction. Return their count."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        connection = duckdb.connect(path, config={"storage_compatibility_version": STORAGE_VERSION})
    except duckdb.Error as error:
        raise ValidationError(
            f"score_log {path} cannot be opened. Close any process that has a lock on it. {error}"
        ) from None
    with connection:
        table_names = {
            name for (name,) in connection.sql("select table_name from duckdb_tables()").fetchall()
        }
        if table_names and "score_log" not in table_names:
            raise ValidationError(
                f"score_log {path} is another database: it has no score_log table. Specify a separate file."
            )
        connection.register("scores", scores)
        connection.execute(CREATE_TABLE_SQL)
        [(row_count,)] = connection.execute(
            APPEND_SCORES_SQL, {"now": datetime.now(UTC).replace(tzinfo=None)}
        ).fetchall()
    return int(row_count)
