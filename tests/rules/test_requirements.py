"""Rules at a command and at the finish, and the commands that they require."""

import pytest

from kload.engine import ledger_reading
from tests.rule_session import Session, rule, words

CI = """commands: [git commit, gh pr create]
changed: ["**/*.go", "!vendor/**"]
requires: [mise run lint, [mise run test, go test]]"""
TESTS = "mise run test or go test"
SUBAGENT = {"agent_id": "a1", "agent_type": "general-purpose"}


class Agent(Session):
    """Each call is a reply of its own."""

    def run(self, command, failed=False, **fields):
        heard = self.shell(command, **fields)
        if not heard.denial:
            event = "PostToolUseFailure" if failed else "PostToolUse"
            result = {"error": "Exit code 1"} if failed else {"tool_response": {"stdout": ""}}
            self.fire(event, tool_name="Bash", tool_input={"command": command}, **result, **fields)
        self.fire("PostToolBatch", **fields)
        return heard

    def edit(self, path, **fields):
        self.touch("Write", path, **fields)
        self.fire("PostToolBatch", **fields)

    def finish(self, again=False, **fields):
        """The reason for which it must go on, if any."""
        heard = self.fire("SubagentStop" if fields else "Stop", stop_hook_active=again, **fields)
        return "".join(output["hookSpecificOutput"]["additionalContext"] for output in heard.outputs)

    def turn(self):
        return self.fire("UserPromptSubmit", prompt="Go on")


def checks(world):
    entries = ledger_reading.read(str(world.project))
    return [(c.requirement, c.outcome, c.reminded) for entry in entries for c in entry.checks]


@pytest.fixture
def agent(world):
    return Agent(world)


@pytest.fixture
def with_ci(world, agent):
    rule(world, "ci.md", CI)
    agent.edit("cmd/main.go")
    return agent


def test_a_command_is_held_until_its_rule_is_read(world, agent):
    rule(world, "infra.md", "commands: [terraform apply]")
    assert agent.run("terraform plan").outputs == []
    assert words(agent.run("cd infra && terraform apply").denial) == ["INFRA"]
    assert agent.run("terraform apply").outputs == []
    agent.fire("SessionStart", source="compact")
    assert words(agent.run("terraform apply").denial) == ["INFRA"]
    assert words(agent.run("terraform apply", **SUBAGENT).denial) == ["INFRA"]


def test_the_other_commands_of_the_same_reply_are_held_too(world, agent):
    rule(world, "infra.md", "commands: [terraform apply]")
    assert words(agent.shell("terraform apply a").denial) == ["INFRA"]
    assert "infra.md" in agent.shell("terraform apply b").denial
    agent.fire("PostToolBatch")
    assert agent.shell("terraform apply b").outputs == []


def test_a_context_that_has_the_rule_is_not_held(world, agent):
    rule(world, "infra.md", "commands: [terraform apply]\nkeywords: [deploy]")
    assert words(agent.fire("UserPromptSubmit", prompt="deploy it")) == ["INFRA"]
    assert agent.run("terraform apply").outputs == []


def test_changed_waits_for_a_matching_write_by_any_context(world, agent):
    rule(world, "ci.md", CI)
    for path in ("README.md", "vendor/x.go", "../elsewhere.go"):
        agent.edit(path)
    assert agent.run("git commit").outputs == [] and checks(world) == []
    agent.edit("a.go", **SUBAGENT)
    assert words(agent.run("git commit").denial) == ["CI"]
    assert Agent(world, session="another").run("git commit").outputs == []


def test_met_requirements_are_silent(world, with_ci):
    with_ci.run("mise run lint")
    with_ci.run("go test ./...", **SUBAGENT)
    with_ci.edit("README.md")
    assert with_ci.run("git commit -m secret-words").outputs == []
    assert checks(world) == [("mise run lint", "followed", False), (TESTS, "followed", False)]
    stored = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())
    assert b"secret-words" not in stored and b"./..." not in stored


def test_a_reminder_names_only_what_is_missing_and_the_retry_passes(world, with_ci):
    with_ci.run("mise run lint")
    denial = with_ci.run("git commit").denial
    assert "- `mise run test` or `go test`" in denial and "lint" not in denial and words(denial) == ["CI"]
    assert checks(world) == []
    assert with_ci.run("git commit -m other").outputs == []
    assert checks(world) == [("mise run lint", "followed", False), (TESTS, "skipped", True)]

    denial = with_ci.run("gh pr create").denial
    assert "`go test`" in denial and words(denial) == []
    with_ci.run("go test")
    assert with_ci.run("gh pr create").outputs == []
    assert checks(world)[-1] == (TESTS, "followed", True)


@pytest.mark.parametrize("spoil", ["write", "shell write", "failure"])
def test_a_later_write_or_failure_undoes_a_run(with_ci, spoil):
    with_ci.run("mise run lint && go test")
    if spoil == "write":
        with_ci.edit("b.go")
    else:
        with_ci.run("echo x > b.go" if spoil == "shell write" else "go test", failed=spoil == "failure")
    assert "`go test`" in with_ci.run("git commit").denial


def test_a_write_after_the_reminder_brings_another(with_ci):
    assert with_ci.run("git commit").denial
    with_ci.edit("b.go")
    assert with_ci.run("git commit").denial and not with_ci.run("git commit").denial


@pytest.mark.parametrize(
    ("script", "is_held"),
    [
        ("mise run lint && go test && git commit", False),
        ("echo x > a.go && mise run lint && go test && git commit", False),
        ("mise run lint && go test && echo x > a.go && git commit", True),
        ("git commit && mise run lint && go test", True),
    ],
)
def test_the_steps_of_one_script_count_in_their_order(with_ci, script, is_held):
    assert bool(with_ci.run(script).denial) == is_held
    assert not with_ci.run(script).denial


def test_a_call_that_was_turned_back_wrote_and_ran_nothing(world, agent):
    rule(world, "ci.md", CI)
    rule(world, "go.md", "paths: ['*.go']\nguard: true")
    assert words(agent.touch("Write", "a.go").denial) == ["GO"]
    assert agent.run("git commit").outputs == []


def test_without_changed_any_write_in_the_project_counts(world, agent):
    rule(world, "ci.md", "commands: git push\nrequires: make check")
    assert "in this session" in agent.run("git push").denial
    agent.run("make check > check.log")
    agent.run("echo x > /tmp/elsewhere; echo x > .git/MSG")
    assert agent.run("git push").outputs == []
    agent.edit("README.md")
    assert "the last change to the project" in agent.run("git push").denial


def test_a_muted_rule_neither_holds_nor_counts(world, with_ci):
    world.kload("off", "ci.md")
    assert with_ci.run("git commit").outputs == [] and checks(world) == []


def test_a_finish_rule_comes_once_for_each_run_of_writes(world, agent):
    rule(world, "done.md", "finish: true")
    assert agent.finish() == ""
    for _ in range(2):
        agent.turn()
        agent.edit("a.py")
        assert words(agent.finish()) == ["DONE"]
        agent.edit("CHANGELOG.md")
        assert agent.finish(again=True) == ""
        agent.turn()
        assert agent.finish() == ""


def test_a_host_that_forgets_to_say_that_it_went_on_still_cannot_loop(world, agent):
    rule(world, "done.md", "finish: true")
    agent.edit("a.py")
    assert agent.finish()
    agent.edit("b.py")
    assert agent.finish() == "" and agent.finish() == ""


def test_a_finish_rule_with_requirements(world, agent):
    rule(world, "done.md", "finish: true\nchanged: ['*.py']\nrequires: [pytest]")
    agent.edit("a.py")
    assert "- `pytest`" in agent.finish()
    agent.run("pytest -q")
    assert agent.finish(again=True) == ""
    for path, command in (("b.py", "pytest"), ("README.md", "ls")):
        agent.turn()
        agent.edit(path)
        agent.run(command)
        assert agent.finish() == ""
    agent.turn()
    agent.edit("c.py")
    assert agent.finish() and agent.finish(again=True) == ""
    outcomes = [(outcome, reminded) for _, outcome, reminded in checks(world)]
    assert outcomes == [("followed", True), ("followed", False), ("skipped", True)]


def test_a_subagent_answers_for_its_own_writes(world, agent):
    rule(world, "done.md", "finish: true")
    agent.edit("a.py", **SUBAGENT)
    assert agent.finish(agent_id="idle", agent_type="Explore") == ""
    assert words(agent.finish(**SUBAGENT)) == ["DONE"]
    assert agent.finish(again=True, **SUBAGENT) == "" and agent.finish() == ""


def test_an_edited_rule_is_no_reason_to_go_on(world, agent):
    rule(world, "done.md", "finish: true")
    rule(world, "style.md", "always: true")
    agent.turn()
    rule(world, "style.md", "always: true", "<NEW>")
    assert agent.finish() == "" and words(agent.turn()) == ["NEW"]


def test_a_project_without_such_rules_records_no_work(world, agent):
    rule(world, "go.md", "paths: ['*.go']")
    agent.edit("a.go")
    agent.run("go test")
    assert not list(world.state.rglob("work.json*"))


LINT = "commands: [git commit]\nrequires: [make lint]"


def test_a_script_that_meets_its_own_requirement_is_followed_only_if_it_succeeds(world, agent):
    rule(world, "ci.md", LINT)
    assert not agent.run("make lint && git commit", failed=True).denial and checks(world) == []
    agent.run("make lint && git commit")
    assert checks(world) == [("make lint", "followed", False)]


def test_a_write_while_a_command_runs_outdates_it(world, agent):
    rule(world, "ci.md", LINT)
    agent.shell("make lint")
    agent.edit("a.py", **SUBAGENT)
    agent.fire("PostToolUse", tool_name="Bash", tool_input={"command": "make lint"}, tool_response={})
    assert agent.run("git commit").denial


def test_the_log_of_a_required_command_is_no_write(world, agent):
    rule(world, "ci.md", "commands: [git commit]\nrequires: [make lint, make test]")
    agent.run("make lint > lint.log")
    agent.run("make test 2>&1 | tee test.log")
    assert agent.run("git commit").outputs == []


def test_a_reminder_is_good_for_one_turn(world, agent):
    rule(world, "ci.md", LINT)
    assert agent.run("git commit").denial
    agent.turn()
    assert agent.run("git commit").denial and not agent.run("git commit").denial


def test_a_retry_passes_though_another_call_of_its_reply_is_held(world, agent):
    rule(world, "ci.md", LINT)
    rule(world, "infra.md", "commands: [terraform apply]")
    assert agent.shell("git commit -m a").denial and agent.shell("git commit -m b").denial
    agent.fire("PostToolBatch")
    assert agent.shell("terraform apply").denial and not agent.shell("git commit").denial


@pytest.mark.parametrize("place", [".claude/worktrees/w", ".worktrees/w", "../beside"])
def test_a_write_in_a_worktree_is_one_of_the_same_file(world, agent, place):
    rule(world, "ci.md", LINT + "\nchanged: ['src/**']")
    world.git("commit", "-qm", "start", "--allow-empty")
    world.git("worktree", "add", "-q", place)
    agent.edit(f"{place}/src/a.go")
    assert agent.run("git commit").denial


def test_a_rule_that_a_path_fired_too_is_restored(world, agent):
    rule(world, "db.md", "commands: psql\npaths: db/**")
    agent.run("psql")
    agent.edit("db/a.sql")
    assert words(agent.start("compact")) == ["DB"]


@pytest.mark.parametrize("config", [{"maxTokens": 100}, {}], ids=["budget", "channel"])
def test_a_rule_with_no_room_still_holds_once_and_is_named(world, agent, config):
    world.write(".claude/kload.json", config)
    infra = rule(world, "infra.md", "commands: terraform apply", "x" * 200_000)
    done = rule(world, "done.md", "finish: true", "x" * 200_000)
    heard = agent.run("terraform apply")
    assert heard.denial and str(infra) in heard.denial + heard.context
    assert agent.run("terraform apply").outputs == []
    agent.edit("a.py")
    assert str(done) in agent.finish() and agent.finish(again=True) == ""


def test_the_hosts_own_notice_starts_no_turn(world, agent):
    rule(world, "done.md", "finish: true")
    agent.edit("a.py")
    agent.fire("UserPromptSubmit", prompt="<task-notification>done</task-notification>")
    assert words(agent.finish()) == ["DONE"]


def test_the_main_thread_does_not_answer_for_a_subagent_that_is_still_at_work(world, agent):
    rule(world, "done.md", "finish: true")
    agent.edit("a.py", **SUBAGENT)
    assert agent.finish() == "" and words(agent.finish(**SUBAGENT)) == ["DONE"]


def test_an_edited_finish_rule_comes_once(world, agent):
    for body in ("<OLD>", "<NEW>"):
        rule(world, "done.md", "finish: true", body)
        agent.edit("a.py")
        assert words(agent.finish()) == [body[1:-1]] and agent.finish(again=True) == ""


@pytest.mark.parametrize(
    ("script", "has_passed"),
    [
        ("make lint > /tmp/log 2>&1 &", False),
        ("nohup make lint | tail && echo ok & sleep 1", False),
        ("(cd a; make lint) &", False),
        ("make lint; serve &", True),
        ("make lint &> /tmp/log && make docs |& tail", True),
        ("make lint & make docs & wait", True),
    ],
)
def test_a_command_in_the_background_has_not_passed(world, agent, script, has_passed):
    rule(world, "ci.md", LINT)
    agent.run(script)
    assert bool(agent.run("git commit").denial) != has_passed


def test_the_log_says_that_a_call_was_turned_back(world, agent):
    rule(world, "infra.md", "commands: [terraform apply]")
    agent.run("terraform apply")
    assert "turned back" in world.kload("log").stdout
