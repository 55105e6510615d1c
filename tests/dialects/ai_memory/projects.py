"""A project folder, and the commands run on it."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jsonschema import Draft7Validator

STRICT = Draft7Validator(json.loads(Path(__file__).with_name("entry.schema.json").read_text()))
PROJECT = {"kind": "custom", "id": "project:shop"}
TS = 1_767_225_600_000
"""2026-01-01."""


def days_ago(days):
    return round((time.time() - days * 86_400) * 1000)


def amp_id(number):
    return f"amp_{number:026}"


def entry(number, kind="note", msg=None, **fields):
    return {"type": kind, "msg": msg or f"{kind} {number}", "ts": TS + number, "id": amp_id(number), **fields}


class Workspace:
    def __init__(self, root, gateway, tenant, cli):
        self.root, self.folder, self.gateway, self.tenant, self._cli = root, root / ".ai-memory", gateway, tenant, cli
        self.folder.mkdir(parents=True)
        self.admin = gateway.admin(tenant=tenant)
        self.agent = gateway.agent(tenant=tenant)

    def run(self, command, *flags, subject="ana"):
        where = ("--url", self.gateway.url, "--data-dir", self.gateway.data_dir, "--tenant", self.tenant)
        # The command starts an event loop, and a test may be in one.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(
                self._cli, "ai-memory", command, self.root, *where, "--subject", subject, *flags
            ).result()

    def do(self, command, *flags, **who):
        done = self.run(command, "--json", *flags, **who)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    def put(self, name, *lines):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.writelines(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)

    def load(self, *entries):
        self.put("sessions.jsonl", *entries)
        return self.do("import")

    def configure(self, **config):
        (self.folder / "amp.json").write_text(json.dumps({"amp": "1.0", "config": config}))

    def lines(self, name="sessions.jsonl"):
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines() if line.strip()]

    def entries(self, name="sessions.jsonl"):
        for each in (found := self.lines(name)):
            STRICT.validate(each)
        return found

    def messages(self, name="sessions.jsonl"):
        return [each["msg"] for each in self.entries(name)]

    def memories(self):
        """By statement."""
        results = self.admin.call("ext/find", across="tenant", limit=1000).data["results"]
        return {result["consumable_text"]: result["memory"] for result in results}

    def end(self, operation, statement):
        assert self.admin.end(operation, self.memories()[statement]["memory_id"]).status == 200

    def write(self, statement, **fields):
        """Through MGP."""
        return self.agent.write(statement, **{"subject": PROJECT, "scope": "shared_team", **fields}).id

    def files(self):
        paths = sorted(path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def holding(self, text):
        return [name for name, data in self.files().items() if text.encode() in data]

    def git(self, *arguments):
        who = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
        done = subprocess.run(["git", *who, *arguments], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def start_git(self, branch="main"):
        self.git("init", "-b", branch)
        self.git("commit", "--allow-empty", "-m", "Start")
