"""Compares the runs with and without kload against what should apply, and against kload's log."""

from dataclasses import dataclass, field, replace

from tests.wire.oracle import Verdict
from tests.wire.trials import scripts

DELIVERED = ("sent", "received")


@dataclass
class Outcome:
    failures: list[str] = field(default_factory=list)
    allowed_doubles: list[str] = field(default_factory=list)
    texts: dict[str, int] = field(default_factory=dict)
    """How many were checked, by verdict."""


def compare(trial, alone, ours):
    outcome = Outcome()
    if ours.errors:
        outcome.failures.append(f"errors.log: {' '.join(ours.errors.split())[-300:]}")
    for context, script in scripts(trial.project).items():
        _Context(trial, context, script, alone, ours, outcome).check()
    return outcome


class _Context:
    """One context of both runs. Request number N is the one that followed the Nth action."""

    def __init__(self, trial, name, script, alone, ours, outcome):
        self.trial = trial
        self.name = name
        self.script = script
        self.alone = alone.counts[name]
        self.ours = ours.counts[name]
        self.from_claude = ours.from_claude[name]
        self.rows = ours.rows.get(name, [])
        self.config = ours.config
        self.outcome = outcome
        # The first and the last request between compactions.
        self.spans = [(0, len(script))]
        for index, action in enumerate(script):
            if action.verb == "compact":
                self.spans = [(0, index), (index + 1, len(script))]

    def check(self):
        texts = sorted({text for text in self.trial.texts.values() if text is not None})
        for first, last in self.spans:
            verdicts = self.verdicts(first, last)
            for text in texts:
                verdict = verdicts.get(text, Verdict.IDLE)
                label = verdict.name.lower()
                if verdict == Verdict.DUE and self.trial.may_run_out_of_room and self.has_row(text, "held"):
                    verdict, label = Verdict.OPTIONAL, "held"
                self.outcome.texts[label] = self.outcome.texts.get(label, 0) + 1
                self.check_text(text, verdict, first, last)
        final_verdicts = self.verdicts(0, len(self.script))
        for path, status in sorted({(row["path"], row["status"]) for row in self.rows}):
            self.check_row(path, status, final_verdicts)

    def verdicts(self, first, request):
        """What applies at a request. What fired only before a compaction may wait for the next touch."""
        verdicts = self.verdicts_after(self.script[first:request])
        if first:
            for text, verdict in self.verdicts_after(self.script[:request]).items():
                verdicts[text] = max(min(verdict, Verdict.OPTIONAL), verdicts.get(text, Verdict.IDLE))
            if any(action.verb == "enter" for action in self.script[:first]):
                # The session has moved, so the main checkout's own versions need not come back.
                for document in self.trial.project.documents.values():
                    if document.worktree_text and document.text in verdicts:
                        verdicts[document.text] = min(verdicts[document.text], Verdict.OPTIONAL)
                # A rule that had fired comes back in the worktree's version instead.
                moved = [replace(action, in_worktree=True) for action in self.script[:first]]
                for text, verdict in self.verdicts_after(moved).items():
                    verdicts[text] = max(min(verdict, Verdict.OPTIONAL), verdicts.get(text, Verdict.IDLE))
        return verdicts

    def verdicts_after(self, actions):
        return self.trial.verdicts(self.name, [action for action in actions if action.path], self.config)

    def check_text(self, text, verdict, first, last):
        excuse = ""
        for word in self.trial.codewords(text):
            alone, got = self.alone[last].get(word, 0), self.ours[last].get(word, 0)
            least = 1 if verdict == Verdict.DUE else 0
            most = max(alone, 1) if verdict >= Verdict.OPTIONAL else alone
            if first:  # which of its earlier loads a host restores after a compaction varies from run to run
                most = max(most, min(self.alone[first - 1].get(word, 0), 1))
            if got == most + 1 and self.host_loaded_it_later(text, word, first, last):
                excuse = "the host loaded it at a later touch"
            elif got == most + 1 and self.host_restored_it(text, word, first, last):
                excuse = "the host restored it after a compaction"
            elif got < least:
                return self.fail("missing", text, last, f"{word} expected 1, got 0 (host alone {alone})")
            elif got > most:
                fault = {Verdict.IDLE: "does not apply", Verdict.EXCLUDED: "excluded"}.get(verdict, "doubled")
                return self.fail(fault, text, last, f"{word} expected {most}, got {got} (host alone {alone})")
            statuses = (*DELIVERED, "native") if first else DELIVERED
            if got > alone and not self.has_row(text, *statuses):
                return self.fail("not logged", text, last, f"{word} expected a row for what kload added")
        if excuse:
            self.outcome.allowed_doubles.append(self.describe(text, last, excuse))

    def host_restored_it(self, text, word, first, last):
        """Whether kload owed its one copy right after a compaction, and the host put back that of a touch."""
        if not first or self.verdicts(first, first).get(text) != Verdict.DUE:
            return False
        if self.from_claude[0][word] or not self.from_claude[first - 1][word]:
            return False
        requests = range(first, last + 1)
        return all(self.ours[n].get(word) == self.from_claude[n][word] + 1 for n in requests)

    def host_loaded_it_later(self, text, word, first, last):
        """Whether kload sent its one copy while the text was due, and a later touch brought the host's."""
        requests = range(first, last + 1)
        sent = next((n for n in requests if self.ours[n].get(word)), None)
        loaded = next((n for n in requests if self.alone[n].get(word)), None)
        if sent is None or loaded is None or loaded <= sent or not self.script[loaded - 1].path:
            return False
        if self.verdicts(first, sent).get(text, Verdict.IDLE) < Verdict.OPTIONAL:
            return False
        return all(self.ours[n].get(word) == self.alone[n].get(word, 0) + 1 for n in range(sent, last + 1))

    def check_row(self, path, status, verdicts):
        text = self.trial.texts.get(path)
        if text is None:
            return
        # A row does not say on which side of a compaction it was written.
        ends = [last for _, last in self.spans]
        for word in self.trial.codewords(text):
            there = any(self.ours[last].get(word) for last in ends)
            if status in (*DELIVERED, "native") and not there:
                return self.fail(
                    "false row", text, ends[-1], f"{word} expected, as {path} is {status}; got 0"
                )
            from_host = any(self.alone[last].get(word) for last in ends)
            # Another file may bring the same text, as a copy or by an import.
            by_other_file = verdicts.get(text, Verdict.IDLE) >= Verdict.OPTIONAL
            by_other_file = by_other_file and self.has_row(text, *DELIVERED)
            if status == "excluded" and there and not from_host and not by_other_file:
                return self.fail("false row", text, ends[-1], f"{word} is there, but {path} is excluded")

    def files(self, text):
        return [path for path, number in self.trial.texts.items() if number == text]

    def rows_of(self, text):
        return [row for row in self.rows if self.trial.texts.get(row["path"]) == text]

    def has_row(self, text, *statuses):
        return any(row["status"] in statuses for row in self.rows_of(text))

    def describe(self, text, request, finding):
        rows = dict.fromkeys(f"{row['path']} {row['status']}" for row in self.rows_of(text))
        files = " = ".join(self.files(text))
        return f"{self.name} request {request}: {files}: {finding}; log: {', '.join(rows) or 'no row'}"

    def fail(self, fault, text, request, finding):
        self.outcome.failures.append(f"{fault}: {self.describe(text, request, finding)}")
