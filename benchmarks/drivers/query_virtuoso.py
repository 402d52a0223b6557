"""query_virtuoso.py JOB PORT GRAPH: queries over one HTTP connection. The reply is timed as bytes, unparsed."""

import csv
import io
import sys
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode

from timing import answer_queries

connection = HTTPConnection("127.0.0.1", int(sys.argv[2]))


def ask(text: str) -> bytes:
    form = urlencode({"query": text, "default-graph-uri": sys.argv[3], "format": "text/csv"})
    connection.request("GET", f"/sparql?{form}")
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise RuntimeError(body.decode(errors="replace"))
    return body


def rows(body: bytes) -> list[Any]:
    return list(csv.reader(io.StringIO(body.decode())))[1:]


answer_queries(ask, rows)
