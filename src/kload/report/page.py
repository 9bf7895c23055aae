"""Gathering the facts, and setting them in the template."""

from __future__ import annotations

import base64
import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from importlib.resources import files

import jinja2

from kload import __version__, model, registry
from kload.explain import history
from kload.project import Project
from kload.report import findings, forecasts, rankings, redaction, timelines
from kload.report.usage import Usage
from kload.store.text import counted, one_line, tokens
from kload.verify import evidence
from kload.verify.capabilities import CAPABILITIES
from kload.verify.history import recorded

_SCRIPTS = ("common.js", "contexts.js", "rankings.js")


def render(cwd: str) -> str:
    views = [Project(cwd, registry.load(name).PROFILE) for name in registry.NAMES]
    root = views[0].root
    redact = redaction.for_project(root)
    with ThreadPoolExecutor() as pool:  # a host can take seconds to name its version
        records = pool.map(recorded, registry.NAMES)
        usage, ranking = Usage(), rankings.Ranking(views, redact)
        for contexts in history.by_session(root):
            usage.add_session(contexts)
            for context in contexts:
                ranking.count(context)
        packed = timelines.packed(usage.latest, redact)
        ranked = ranking.by_cost()
        forecast = {
            "starts": forecasts.before_typing(views, redact),
            "recipients": forecasts.recipients(views, redact),
        }
        groups = findings.by_code(root, redact)
    script = "\n".join(map(_asset, _SCRIPTS))
    titles = {view.profile.name: view.profile.title for view in views}
    template = _environment(redact).get_template("page.html")
    return template.render(
        forecast,
        project=one_line(os.path.basename(root)),
        version=__version__,
        written=datetime.now(UTC),
        off=views[0].off,
        hosts=titles,
        contexts=packed["contexts"],
        usage=usage,
        statuses=usage.statuses,
        failures=model.FAILURES,
        ranked=ranked,
        findings=groups,
        evidence=list(records),
        capabilities=CAPABILITIES,
        meanings=evidence.MEANINGS,
        data=packed | {"ranked": list(map(vars, ranked)), "hosts": titles, "failures": model.FAILURES},
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("kload").joinpath("assets", "report", name).read_text(encoding="utf-8")


def _environment(redact: redaction.Redact) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "counted": counted,
        "number": lambda number: f"{number:,}",
        "tokens": lambda size: f"{tokens(size):,}",
        "redact": redact,
    }
    return environment
