"""The show command."""

from ..history_store import open_history
from ..options import Html, Json, Run, Save
from ..output import print_json


def show(run: Run = None, html: Html = None, save: Save = None, as_json: Json = False) -> None:
    """Show a stored run: each program line beside what it found.

    Example: seewhy show --html why.html
    """
    from seewhy.reports import saving
    from seewhy.reports.photos import page_of, stored_frames, stored_photos

    store = open_history()
    stored = store.get(run)
    photos = stored_photos(store, stored.sources, page_of(stored.result))
    inputs = [source.path for source in stored.sources]
    if html:
        from seewhy.reports import pages

        pages.check_page_path(html, inputs)
        pages.write_run_page(html, stored.result, photos, stored_frames(store, stored))
    if save:
        saving.check_save_path(save, inputs)
        saving.save(save, stored.result, photos)
    if as_json:
        print_json(stored.result.to_dict())
    elif not (html or save):
        from .. import rendering

        rendering.show_result(stored.result, photos, explain=True)
        if stored.result.error:
            rendering.console().print(rendering.text(stored.result.error["message"], "red"))
