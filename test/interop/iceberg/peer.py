"""PyIceberg as a peer: runs each line of standard input, a JSON string of Python, and prints its `result`.

It also serves its SQL catalog as a REST catalog on the loopback interface. PyIceberg's own models parse each request,
and its own code checks a commit's requirements and writes the metadata.
"""

import json
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import exceptions
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.partitioning import PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table import CommitTableRequest, StaticTable, Table

WAREHOUSE = sys.argv[1]
catalog = SqlCatalog("peer", uri=f"sqlite:///{WAREHOUSE}/catalog.db", warehouse=f"file://{WAREHOUSE}")
STATUSES = {
    exceptions.NoSuchTableError: 404,
    exceptions.NoSuchNamespaceError: 404,
    exceptions.CommitFailedException: 409,
    exceptions.TableAlreadyExistsError: 409,
    exceptions.NamespaceAlreadyExistsError: 409,
}


def loaded(table):
    return {"metadata-location": table.metadata_location, "metadata": json.loads(table.metadata.model_dump_json())}


def create(namespace, body):
    catalog.load_namespace_properties(namespace)
    make = catalog._create_staged_table if body.get("stage-create") else catalog.create_table
    schema, spec = Schema.model_validate(body["schema"]), PartitionSpec.model_validate(body["partition-spec"])
    return loaded(make((*namespace, body["name"]), schema, body.get("location"), spec, properties=body["properties"]))


def commit(name, body):
    request = CommitTableRequest.model_validate_json(json.dumps(body))
    exists = catalog.table_exists(name)
    table = catalog.load_table(name) if exists else Table(name, None, None, catalog._load_file_io(), catalog)
    return loaded(catalog.commit_table(table, request.requirements, request.updates))


def answer(method, path, body):
    match method, path:
        case "GET", ["config"]:
            return {"defaults": {}, "overrides": {"prefix": "main"}}
        case "GET", ["main", "namespaces"]:
            return {"namespaces": catalog.list_namespaces()}
        case "POST", ["main", "namespaces"]:
            catalog.create_namespace(tuple(body["namespace"]), body["properties"])
            return body
        case _, ["main", "namespaces", levels, *rest]:
            namespace = tuple(levels.split("\x1f"))
            match method, rest:
                case "DELETE", []:
                    return catalog.drop_namespace(namespace)
                case "GET", ["tables"]:
                    return {"identifiers": [{"namespace": n[:-1], "name": n[-1]} for n in catalog.list_tables(namespace)]}
                case "POST", ["tables"]:
                    return create(namespace, body)
                case "GET", ["tables", name]:
                    return loaded(catalog.load_table((*namespace, name)))
                case "POST", ["tables", name]:
                    return commit((*namespace, name), body)
                case "DELETE", ["tables", name]:
                    return catalog.drop_table((*namespace, name))
    raise ValueError(f"No route for {method} {path}")


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        text = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        path = [unquote(part) for part in urlsplit(self.path).path.split("/")[2:]]
        try:
            if path == ["oauth", "tokens"] and parse_qs(text)["client_secret"] == ["dummy-secret"]:
                status, reply = 200, {"access_token": "dummy-token", "token_type": "bearer", "expires_in": 3600}
            elif self.headers.get("authorization") != "Bearer dummy-token":
                status, reply = 401, {"error": {"message": "Not signed in", "type": "NotAuthorizedException", "code": 401}}
            else:
                status, reply = 200, answer(self.command, path, text and json.loads(text))
        except Exception as error:
            status = STATUSES.get(type(error), 400)
            reply = {"error": {"message": str(error), "type": type(error).__name__, "code": status}}
        self.send_response(204 if reply is None else status)
        self.end_headers()
        self.wfile.write(b"" if reply is None else json.dumps(reply).encode())

    do_GET = do_POST = do_DELETE = serve

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{server.server_port}"

for line in sys.stdin:
    result = None
    try:
        exec(json.loads(line))
        print(json.dumps({"result": result}), flush=True)
    except Exception:
        print(json.dumps({"error": traceback.format_exc()}), flush=True)
