"""Lookups a second through the REST API, one value in each request, on a real server.

python -m benchmarks.rest_lookup INPUT.csv REFERENCE.csv [--column name] [--requests 2000]
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import polars as pl
import psutil

from tests.fixtures.api import Api
from tests.fixtures.programs import wait_for
from tests.fixtures.site import serving


def store_index(api, table, reference, column):
    api("POST", "/tables", files={"file": ("input.csv", table.head(10).write_csv())})
    api("POST", "/tables", files={"file": ("reference.csv", reference.read_bytes())})
    settings = {"columns": [{"column": column}], "index_mode": "store", "index_name": "Reference"}
    api("POST", "/projects", {"kind": "lookup", "table": 1, "other_table": 2, "settings": settings})
    api("POST", "/projects/1/runs")
    assert wait_for(lambda: api.over(1), "the index", 900)["state"] == "done"


def ask(api, values):
    """Each request's seconds, on one connection."""
    connection, seconds = HTTPConnection(urlsplit(api.url).netloc), []
    for value in values:
        started = time.perf_counter()
        path = f"/api/indexes/1/lookup?{urlencode({'value': value})}"
        connection.request("GET", path, headers={"Authorization": f"Bearer {api.token}"})
        assert b"_Similarity" in connection.getresponse().read()
        seconds.append(time.perf_counter() - started)
    return seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("input", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--column", default="name")
    parser.add_argument("--requests", type=int, default=2000)
    arguments = parser.parse_args()
    table = pl.read_csv(arguments.input, infer_schema=False)
    values = table[arguments.column].drop_nulls().head(arguments.requests).to_list()
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        api, web = Api.of(server), psutil.Process(server.process.pid)
        store_index(api, table, arguments.reference, arguments.column)
        print(f"The first request, which opens the index: {ask(api, values[:1])[0]:.1f} s")
        for clients in (1, 4):
            started, used = time.perf_counter(), sum(web.cpu_times()[:2])
            with ThreadPoolExecutor(clients) as pool:
                parts = pool.map(partial(ask, api), [values[place::clients] for place in range(clients)])
                seconds = [each for part in parts for each in part]
            rate, cpu = len(values) / (time.perf_counter() - started), (sum(web.cpu_times()[:2]) - used) / len(values)
            median, slow = (1000 * statistics.quantiles(seconds, n=20)[place] for place in (9, 18))
            times = f"median {median:.1f} ms, 95% within {slow:.1f} ms, {1000 * cpu:.1f} ms of CPU each"
            print(f"{clients} at once: {rate:.0f} a second, {times}")
        started = time.perf_counter()
        api("POST", "/indexes/1/lookup", {"rows": [[value] for value in values[:1000]]})
        print(f"{len(values[:1000]):,} values in one request: {1000 * (time.perf_counter() - started):.0f} ms")


if __name__ == "__main__":
    main()
