"""What is said under a program's line, in a terminal or a notebook."""

from seewhy.reports import trace

_MOST_STEPS_A_LINE = 6


def remarks_on(line: trace.Line) -> list[tuple[str, str]]:
    """Gives what each call found with the notes on it, and then the line's value."""
    remarks = [(trace.step_summary(step), trace.step_notes(step)) for step in line.steps[:_MOST_STEPS_A_LINE]]
    if unshown := len(line.steps) - len(remarks):
        remarks.append(("", f"and {trace.counted(unshown, 'more call')}"))
    return remarks + [(f"= {line.value}", "")] * bool(line.value)
