"""Scores labelled question files in several modes, on the same rows."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from seewhy.batch import scoring
from seewhy.batch.questions import Row, read_questions
from seewhy.batch.running import answer_row, by_image, stop_on_bad_setting
from seewhy.core.errors import InputError
from seewhy.core.result import Perform, Result


@dataclass(frozen=True)
class Suite:
    name: str
    rows: list[Row]
    results: dict[str, list[Result]]
    """For each mode, one for each row."""

    def answered(self, mode: str) -> list[tuple[Row, Result]]:
        return list(zip(self.rows, self.results[mode], strict=True))

    def rights(self, mode: str) -> list[bool]:
        return [scoring.is_right(row, result) for row, result in self.answered(mode)]

    def wrong(self, mode: str) -> list[tuple[Row, Result]]:
        return [(row, result) for row, result in self.answered(mode) if not scoring.is_right(row, result)]

    def scores(self) -> dict[str, Any]:
        modes = {mode: self._mode_scores(mode) for mode in self.results}
        return {"suite": self.name, "rows": len(self.rows), "modes": modes}

    def _mode_scores(self, mode: str) -> dict[str, Any]:
        results, rights = self.results[mode], self.rights(mode)
        kinds: dict[str, list[bool]] = {}
        for row, right in zip(self.rows, rights, strict=True):
            kinds.setdefault(row.kind, []).append(right)
        scores = {
            "accuracy": asdict(scoring.mean_by_photo(rights, self.rows)),
            "by_program": sum(result.source == "program" for result in results) / len(results),
            "errors": sum(result.error is not None for result in results),
            "seconds": sum(result.seconds for result in results) / len(results),
            "kinds": {
                kind: {"rows": len(marks), "accuracy": sum(marks) / len(marks)}
                for kind, marks in sorted(kinds.items())
                if kind
            },
        }
        if mode != "vlm" and "vlm" in self.results:
            gains = [ours - theirs for ours, theirs in zip(rights, self.rights("vlm"), strict=True)]
            scores["gain_over_vlm"] = asdict(scoring.mean_by_photo(gains, self.rows)) | {
                "wins": gains.count(1),
                "losses": gains.count(-1),
            }
        return scores


def evaluate(
    paths: Sequence[Path], modes: Sequence[str], perform: Perform, on_progress: Callable[[int, int], None]
) -> list[Suite]:
    files = [(path, [row for row in read_questions(path) if row.has_label or row.problem]) for path in paths]
    for path, rows in files:
        if not any(row.has_label for row in rows):
            raise InputError(f"{path}: no row has an answer or a box to score against")
    suites, done, total = [], 0, sum(len(rows) for _, rows in files)
    for path, rows in files:
        # The VLM gives no boxes, so it has no score on a file of locate rows.
        has_questions = any(row.task == "ask" and row.has_label for row in rows)
        wanted = [mode for mode in modes if mode != "vlm" or has_questions] or modes
        found: dict[tuple[str, int], Result] = {}
        for row in by_image(rows):
            for mode in wanted:
                found[mode, row.position] = stop_on_bad_setting(answer_row(perform, row, mode, record=False))
            done += 1
            on_progress(done, total)
        suites.append(Suite(path.stem, rows, {mode: [found[mode, row.position] for row in rows] for mode in wanted}))
    return suites


def confidence_scores(suites: Sequence[Suite], mode: str) -> dict[str, float]:
    confidences = [result.confidence for suite in suites if mode in suite.results for result in suite.results[mode]]
    rights = [right for suite in suites if mode in suite.results for right in suite.rights(mode)]
    return {
        "calibration_error": scoring.calibration_error(confidences, rights),
        "surest_third": scoring.surest_third(confidences, rights),
    }
