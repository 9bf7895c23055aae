"""One real host in a sandbox, talking to the stand-in model."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kload.hosts import launching
from kload.store.text import counted
from kload.verify.protocols import APIS
from kload.verify.recording import Run, last_words
from kload.verify.sandbox import ProcessResult, Sandbox, ask_program, run_program
from kload.verify.script import MAIN, Step, marker
from kload.verify.standin import StandIn, serve

DEFAULT_SECONDS = 120


class StageError(Exception):
    """The host could not be set up, or it hung."""


class Stage:
    def __init__(
        self,
        host: str,
        executable: Path,
        box: Sandbox,
        variant: str | None = None,
        seconds: float = DEFAULT_SECONDS,
    ) -> None:
        self.host = host
        self.executable = executable
        self.box = box
        self.launch = launching.load(host)
        self.variant = variant or self.launch.variants[0]
        self.seconds = seconds

    def command(self, *arguments: str) -> ProcessResult:
        """Run one of the host's own commands, such as a plugin install."""
        return self.box.command([str(self.executable), *arguments], seconds=self.seconds)

    def version(self) -> str:
        result = self.command("--version")
        if result.exit_code is None:
            raise StageError(f"`{self.host} --version` gave no answer in {self.seconds:g} s and was stopped")
        found = re.search(r"\d+\.\d+\.\d+", result.stdout)
        if result.exit_code or not found:
            said = last_words(result.output)
            raise StageError(f"`{self.host} --version` named no version (exit {result.exit_code}): {said}")
        return found[0]

    def install(self, *options: str) -> None:
        """Wire the sandbox by the real `kload install`."""
        result = self.box.kload("install", self.host, *options)
        if result.exit_code != 0:
            raise StageError(f"`kload install {self.host}` failed: {result.output.strip()}")

    def run(
        self,
        *steps: Step,
        prompt: str = "Go on.",
        agent: str | None = None,
        skill: str | None = None,
        resume: bool = False,
        cwd: str = ".",
        threads: Mapping[str, Sequence[Step]] | None = None,
        arguments: Sequence[str] = (),
        trusted: bool = True,
    ) -> Run:
        """Type a prompt, and let the model follow `steps`. `threads` scripts those that no step starts."""
        # The stand-in needs the server's URL, so the server looks it up only when a request comes.
        with serve(APIS[self.launch.protocol], lambda request: stand_in.answer(request)) as url:
            site = self._site(url)
            stand_in = StandIn(self.launch, site, {MAIN: steps, **(threads or {})})
            self.box.merge(self.launch.project(site))
            if trusted:
                self.box.merge(self.launch.trust(site))
            start = launching.UserInput(f"{prompt} {marker(MAIN)}", agent, skill, resume)
            argv = [str(self.executable), *self.launch.arguments(site, start), *arguments]
            env = {**self.launch.environment(site), **self.box.env, "PWD": str(self.box.path(cwd))}
            result = run_program(argv, self.box.path(cwd), env, self.seconds)
        if result.exit_code is None:
            raise StageError(
                f"`{self.host}` did not finish in {self.seconds:g} s and was stopped, after "
                f"{counted(len(stand_in.requests), 'request')}. It last said: {last_words(result.output)}"
            )
        return Run(stand_in.requests, result.exit_code, result.output)

    def _site(self, url: str) -> launching.Site:
        box = self.box

        def ask(arguments: Sequence[str], messages: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
            argv = [str(self.executable), *arguments]
            return ask_program(argv, box.project, box.env, self.seconds, messages)

        return launching.Site(
            home=box.home,
            project=box.project,
            url=url,
            variant=self.variant,
            has_ripgrep=shutil.which("rg", path=box.env["PATH"]) is not None,
            ask=ask,
        )
