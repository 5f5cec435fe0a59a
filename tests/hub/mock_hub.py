"""As much of the Hub's HTTP interface as its client needs to push and download, on loopback."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


def _sha(files):
    return hashlib.sha1(repr(sorted(files.items())).encode()).hexdigest()


class MockHub(ThreadingHTTPServer):
    """`repos[name][branch]` maps paths to bytes; `commits` lists each repository, message and set of paths sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repos, self.private, self.commits = {}, {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def files(self, repo, revision):
        branches = self.repos.get(repo, {})
        return branches.get(revision, next((files for files in branches.values() if _sha(files) == revision), None))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, body, status=200, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content_Length": len(content)}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def do_POST(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path == "/api/validate-yaml":
            return self.answer({})
        if path == "/api/repos/create":
            request = json.loads(body)
            repo = f"{request.get('organization') or 'me'}/{request['name']}"
            if not repo.startswith("me/"):
                return self.answer({"error": "not your namespace"}, 403)
            hub.repos.setdefault(repo, {"main": {}})
            hub.private.setdefault(repo, bool(request.get("private")) or request.get("visibility") == "private")
            return self.answer({"url": f"{hub.url}/{repo}"})
        repo, action, branch = re.fullmatch(r"/api/models/(\w+/[^/]+)/(\w+)/(.+)", path).groups()
        if action == "branch":
            hub.repos[repo].setdefault(branch, dict(hub.repos[repo]["main"]))
            return self.answer({})
        if action == "preupload":
            modes = {"uploadMode": "regular", "shouldIgnore": False}
            return self.answer({"files": [{"path": file["path"], **modes} for file in json.loads(body)["files"]]})
        header, *operations = map(json.loads, body.splitlines())
        files, values = hub.repos[repo][branch], [operation["value"] for operation in operations]
        for value in values:
            if "content" in value:
                files[value["path"]] = base64.b64decode(value["content"])
            else:
                del files[value["path"]]
        hub.commits.append((repo, header["value"]["summary"], {value["path"] for value in values}))
        return self.answer({"commitUrl": f"{hub.url}/{repo}/commit/{_sha(files)}", "commitOid": _sha(files)})

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        download = re.fullmatch(r"/(\w+/[^/]+)/resolve/([^/]+)/(.+)", path)
        about = re.fullmatch(r"/api/models/(\w+/[^/]+)(?:/(tree|revision)/([^/]+)/?(.*))?", path)
        if not (download or about):
            return self.answer({}, 404)
        repo, revision = (download[1], download[2]) if download else (about[1], about[3] or "main")
        if (files := self.server.files(repo, revision)) is None:
            return self.answer(
                {}, 404, X_Error_Code="RevisionNotFound" if repo in self.server.repos else "RepoNotFound"
            )
        if download and download[3] in files:
            content = files[download[3]]
            return self.answer(content, ETag=f'"{hashlib.sha1(content).hexdigest()}"', X_Repo_Commit=_sha(files))
        if download or about[4]:
            return self.answer({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=_sha(files))
        if about[2] == "tree":
            return self.answer([{"type": "file", "path": name, "size": len(files[name]), "oid": "0"} for name in files])
        return self.answer({"id": repo, "sha": _sha(files), "siblings": [{"rfilename": name} for name in files]})

    do_HEAD = do_GET
