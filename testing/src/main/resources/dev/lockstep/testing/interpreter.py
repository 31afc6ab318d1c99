"""Runs one script for each line of standard input, and answers with one line. Both are JSON."""

import contextlib
import gc
import io
import json
import linecache
import os
import sys
import traceback

# What a native library prints must not pass for an answer.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

# The readers make many short-lived objects, and each full collection walks all their modules.
gc.set_threshold(50_000)

for line in sys.stdin:
    request = json.loads(line)
    script = request["script"]
    # So that a traceback quotes the script's lines.
    linecache.cache["script"] = (len(script), None, script.splitlines(True), "script")
    printed = io.StringIO()
    failure = None
    try:
        with contextlib.redirect_stdout(printed):
            exec(compile(script, "script", "exec"), request["variables"])
    except BaseException:  # A Rust panic is not an Exception.
        failure = traceback.format_exc()
    del request
    print(json.dumps({"printed": printed.getvalue(), "failure": failure}), file=answers, flush=True)

# Arrow's and delta-rs's threads can hang an ordinary exit.
os._exit(0)
