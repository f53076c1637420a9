"""A mock of BigQuery's REST API. It records jobs and runs no SQL: a test says what each one gives."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class BigQueryMock:
    def __init__(self):
        self.jobs, self.datasets, self.tables, self.cancelled = {}, [], {}, []
        self.results = {}  # a pattern of SQL: its fields and rows
        self.failing = self.endless = "(?!)"  # patterns of SQL
        self.children = {}  # by a script's job: those of its statements, up to the one that fails
        self.transactions = {}  # by session: the one that is open
        self.home = "EU"  # where the tables that SQL names are
        self.locations, self.conflicts = {}, []  # by dataset; the names that were asked for twice

    @property
    def queries(self):
        return [job["configuration"]["query"] for job in self.jobs.values()]

    def answer(self, method, url, body):
        match method, url.path.split("/")[5:]:
            case "POST", ["jobs"]:
                return self.start(body)
            case "POST", ["jobs", name, "cancel"]:
                self.cancelled.append(name)
                return {"job": self.jobs[name]}
            case "GET", ["jobs"]:
                return {"jobs": self.children[parse_qs(url.query)["parentJobId"][0]]}
            case "GET", ["jobs", name] if name in self.jobs:
                looked_in = parse_qs(url.query).get("location", ["US", "EU"])
                return self.jobs[name] if self.jobs[name]["jobReference"]["location"] in looked_in else None
            case "GET", ["queries", name]:
                return self.result(self.jobs[name])
            case "POST", ["datasets"]:
                self.datasets.append(body["datasetReference"])
                self.locations[self.datasets[-1]["datasetId"]] = body.setdefault("location", "US")
                return body
            case "GET", ["datasets", name]:
                found = (it for it in self.datasets if it["datasetId"] == name)
                return next(
                    ({"datasetReference": it, "location": self.locations.get(name)} for it in found), None
                )
            case "GET", ["datasets", dataset, "tables", name] if name in self.tables:
                reference = {"projectId": "p", "datasetId": dataset, "tableId": name}
                return {"tableReference": reference, "type": self.tables[name]}
        return None

    def start(self, job):
        query, name = job["configuration"]["query"], job["jobReference"]["jobId"]
        # A query that names no location runs where its tables are, and one without tables in the US.
        inferred = self.home if re.search(r"(FROM|INTO|TABLE) \S+\.", query["query"]) else "US"
        location = job["jobReference"]["location"] = job["jobReference"].get("location") or inferred
        if name in self.jobs:
            self.conflicts.append(name)
            return {"error": {"code": 409, "message": f"Already Exists: Job p:{location}.{name}"}}
        job["status"] = {"state": "RUNNING" if re.search(self.endless, query["query"]) else "DONE"}
        if re.search(self.failing, query["query"]):
            job["status"]["errorResult"] = {"reason": "invalidQuery", "message": "Unrecognized name: oops"}
        session = name if query.get("createSession") else query["connectionProperties"][0]["value"]
        job["statistics"] = {"sessionInfo": {"sessionId": session}}
        statements = [it.strip() for it in query["query"].split(";") if it.strip()]
        if len(statements) == 1:
            self.describe(job, session)
        else:
            self.children[name] = self.run_script(job, statements, session)
            job["statistics"]["numChildJobs"] = len(self.children[name])
        self.jobs[name] = job
        return job

    def run_script(self, job, statements, session):
        children = []
        for sql in statements:
            child = {"jobReference": job["jobReference"], "configuration": {"query": {"query": sql}}}
            fails = re.search(self.failing, sql)
            child |= {"status": job["status"] if fails else {"state": "DONE"}, "statistics": {}}
            children.append(self.describe(child, session))
            if fails:
                break
        return children

    def describe(self, job, session):
        """Add the statement's type, its transaction, and a hidden dataset for the table `scratch`."""
        query = job["configuration"]["query"]
        type_ = "_".join(query["query"].split()[: 2 if "TRANSACTION" in query["query"] else 1])
        job["statistics"]["query"] = {"statementType": type_}
        if type_ == "BEGIN_TRANSACTION":
            self.transactions[session] = f"transaction{len(self.jobs)}"
        if session in self.transactions:
            job["statistics"]["transactionInfo"] = {"transactionId": self.transactions[session]}
        if type_ == "COMMIT_TRANSACTION":
            del self.transactions[session]
        if re.search("(INTO|TABLE) scratch", query["query"]):
            query["destinationTable"] = {"projectId": "p", "datasetId": "_session", "tableId": "scratch"}
        return job

    def result(self, job):
        sql = job["configuration"]["query"]["query"]
        fields, rows = next((it for pattern, it in self.results.items() if re.search(pattern, sql)), ([], []))
        return {
            "jobReference": job["jobReference"],
            "jobComplete": job["status"]["state"] == "DONE",
            "schema": {"fields": fields},
            "totalRows": str(len(rows)),
            "rows": [{"f": [{"v": value} for value in row]} for row in rows],
        }


@contextmanager
def bigquery_mock():
    mock = BigQueryMock()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            answer = mock.answer(self.command, urlsplit(self.path), body)
            data = json.dumps(answer or {"error": {"code": 404, "message": "Not found"}}).encode()
            self.send_response(answer.get("error", {}).get("code", 200) if answer else 404)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        endpoint = f"http://127.0.0.1:{server.server_port}"
        mock.connection = {"engine": "bigquery", "project": "p", "location": "EU", "endpoint": endpoint}
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield mock
        finally:
            server.shutdown()
