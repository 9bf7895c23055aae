"""Gathering the facts, and setting them in the template."""

from __future__ import annotations

import base64
import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from importlib.resources import files
from itertools import groupby

import jinja2

from kload import __version__, model, registry
from kload.check import linter
from kload.check.findings import Finding
from kload.check.repository import hosts_in_use
from kload.explain import history
from kload.project import Project
from kload.report import forecasts, rankings, redaction, replayed, timelines
from kload.store.text import counted, one_line, tokens
from kload.verify import evidence
from kload.verify.history import recorded

_SCRIPTS = ("common.js", "contexts.js", "rankings.js")


def render(cwd: str) -> str:
    every_view = [Project(cwd, profile) for profile in registry.profiles()]
    project = every_view[0]
    root = project.root
    redact = redaction.for_project(root)
    in_use = hosts_in_use(root)
    usage = timelines.Usage()
    ranking = rankings.Ranking(every_view, in_use, redact)
    for contexts in history.by_session(root):
        usage.add_session(contexts)
        for context in contexts:
            ranking.count(context)
    views = [view for view in every_view if view.profile.name in (*in_use, *usage.hosts)]
    with ThreadPoolExecutor() as pool:  # a host can take seconds to name its version
        records = pool.map(recorded, [view.profile.name for view in views])
        packed = timelines.packed(usage, redact)
        ranked = ranking.by_cost()
        starts = forecasts.before_typing(views, redact)
        recipients = forecasts.recipients(views, redact)
        findings, size_advice = linter.run([root], whole=True).for_people()
        replay = replayed.of_project(project)
    script = "\n".join(map(_asset, _SCRIPTS))
    titles = {view.profile.name: view.profile.title for view in views}
    script_data = {
        **packed,
        "ranked": [vars(row) for row in ranked],
        "hosts": titles,
        "failures": model.FAILURES,
    }
    template = _environment(redact).get_template("page.html")
    return template.render(
        project=one_line(os.path.basename(root)),
        version=__version__,
        written=datetime.now(UTC),
        off=project.off,
        hosts=titles,
        starts=starts,
        recipients=recipients,
        contexts=packed["contexts"],
        usage=usage,
        statuses=usage.statuses,
        failures=model.FAILURES,
        ranked=ranked,
        requirements=usage.requirements.most_skipped_first(),
        replay=replay,
        findings=_by_code(findings, redact),
        size_advice=[redaction.shareable(finding, redact) for finding in size_advice],
        evidence=list(records),
        capabilities=evidence.CAPABILITIES,
        meanings=evidence.MEANINGS,
        data=script_data,
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _by_code(found: list[Finding], redact: redaction.Redact) -> list[list[Finding]]:
    """Errors first."""
    findings = [redaction.shareable(finding, redact) for finding in found]
    findings.sort(key=lambda finding: (finding.severity != "error", finding.code))
    return [list(group) for _, group in groupby(findings, lambda finding: finding.code)]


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
