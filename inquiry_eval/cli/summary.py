"""`inquiry summary`."""

import click

from inquiry_eval.errors import InquiryError


@click.command("summary")
@click.argument("log", default="logs", envvar="INSPECT_LOG_DIR")
def command(log: str) -> None:
    """Print the few figures that matter from LOG, or from the newest log in that folder."""
    from inspect_ai.log import list_eval_logs, read_eval_log

    from inquiry_eval.inspect_ext.logs import LOG_SUFFIXES, one_log
    from inquiry_eval.inspect_ext.scoring.viewer import main_figures

    if not log.endswith(LOG_SUFFIXES):
        newest_first = list_eval_logs(log)
        if not newest_first:
            raise InquiryError(f"{log} holds no logs.")
        log = newest_first[0].name
    click.echo(main_figures(read_eval_log(one_log(log), header_only=True)))
