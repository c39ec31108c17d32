"""The process that grades one file. It writes each verdict as a line of JSON."""

__lazy_modules__ = ["perceptron_lab.grading.submission"]  # the parent does not need it

import json
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import astuple
from typing import TextIO

from ..options import IS_COMMAND_LINE, Options
from .submission import grade_file


def run_worker(path: str, arguments: str) -> None:
    """Grade the file at `path`, and exit without waiting for threads that it started."""
    output = initialize_worker()
    is_command_line, keywords = json.loads(arguments)
    IS_COMMAND_LINE.set(is_command_line)
    for verdict in grade_file(path, Options(**keywords)):
        print(json.dumps(astuple(verdict)), file=output, flush=True)
    os._exit(0)


def initialize_worker() -> TextIO:
    """Hide the standard streams from the submission, and exit when the parent closes stdin."""

    def wait_for_parent() -> None:
        os.read(parent_input, 1)  # returns only at the end of the file
        kill_process_group(os.getpid())
        os._exit(1)

    parent_input = os.dup(0)
    parent_output = os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    threading.Thread(target=wait_for_parent, daemon=True).start()
    return open(parent_output, "w", encoding="utf-8")


def kill_process_group(leader: int) -> None:
    """Kill a worker and every process that it started. Windows has no process groups."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
