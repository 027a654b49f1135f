"""The workers' end of the requests that harness/sides.py makes."""

import ctypes
import gc
import json
import os
import sys
import time

# Libraries print too, so the replies get standard output to themselves.
REPLIES = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)


def seconds_of(run):
    start = time.perf_counter()
    result = run()
    return result, time.perf_counter() - start


def serve(run, numbers, **answers):
    """`numbers` turns what `run` returned into a list. `answers` are to any further requests."""
    gc.collect()
    gc.freeze()  # so that no timed run pays for a walk over the libraries' objects
    ctypes.CDLL(None).malloc_trim(0)  # what the set-up freed must not count as in use
    print(json.dumps("ready"), file=REPLIES)
    result = None
    for request in map(json.loads, sys.stdin):
        if request == "result":
            reply = numbers(result)
        elif isinstance(request, str):
            reply = answers[request]()
        else:
            reply = []
            for _ in range(request["runs"]):
                result, seconds = seconds_of(run)
                reply.append(seconds)
        print(json.dumps(reply), file=REPLIES)
    os._exit(0)  # unloading PyTorch takes a second


def serve_or_run_once(function):
    """Calls it with the script's arguments: on request or, if the last is "once", just once."""
    if sys.argv[-1] == "once":
        function(*sys.argv[1:-1])
    else:
        serve(lambda: function(*sys.argv[1:]), lambda result: result)
