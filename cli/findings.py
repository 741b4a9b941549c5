"""Prints what doctor and models found."""

from typing import TYPE_CHECKING, NoReturn

import typer

from .output import print_json

if TYPE_CHECKING:
    from seewhy.models.management import Finding


def report_findings(findings: "list[Finding]", *, as_json: bool) -> NoReturn:
    from .rendering import console, table, text

    if as_json:
        print_json([vars(finding) for finding in findings])
    else:
        rows = [
            (text("ok", "green") if finding.ok else text("FAIL", "bold red"), finding.subject, finding.detail)
            for finding in findings
        ]
        console().print(table(["", "", ""], rows))
    raise typer.Exit(0 if all(finding.ok for finding in findings) else 1)
