"""Which shell commands are the one that a rule names."""

import shlex

import pytest

from kload.formats import commands

# What a rule names: the commands that match it, and those that do not.
CASES = {
    "git commit": (
        [
            "git commit",
            "git commit -am 'Explain --help'",
            "git commit -m --help-text",
            "GIT_AUTHOR_NAME=x A+=b git commit",
            "if ! git commit",
            "then git commit",
            "do { git commit",
            "/usr/bin/git commit",
            r"'C:\Program Files\Git\git.EXE' commit",
            "git -C x commit",
            "git -C commit commit",
            "git -c a=b --no-pager --git-dir .git --work-tree=. commit",
            "sudo -u git -E env -u X A=1 nice -n 5 nohup git commit",
            "time -p timeout -s KILL 5m git commit",
            "xargs -n 1 -I {} git commit",
            "command git commit",
            "exec git commit",
        ],
        [
            "git",
            "echo git commit",
            "git log --grep commit",
            "git help commit",
            "git -P help commit",
            "git commit --help",
            "git commit -h",
            "git -C commit status",
            "git commit-tree x",
            "legit commit",
            "sudo -u git commit",
            "for git in commit",
            "A=git",
            "",
        ],
    ),
    "pytest": (
        [
            "uv run pytest",
            "uv --directory api run --frozen --with pytest-cov -- pytest -x",
            "uv run python -m pytest",
            "uv run -m pytest",
            "uv tool run pytest",
            "uvx --from pytest==8 pytest",
            "uvx pytest@8",
            "poetry -C api run pytest",
            "python3.12 -X dev -m pytest",
            "coverage run --source app -m pytest",
            ".venv/bin/pytest",
            "mise exec python@3.12 -- pytest",
            "conda run -n dev pytest",
        ],
        [
            "uv run --with pytest python",
            "uv add pytest",
            "command -v pytest",
            "which pytest",
            "python -m pip install pytest",
            "python -c pytest",
            "python run.py -m pytest",
            "mise exec pytest -- ls",
            "pytest --version",
            "uv run --help pytest",
            "timeout",
        ],
    ),
    "uv run pytest": (
        ["uv run pytest -x", "time uv run --frozen pytest", "uv run python -m pytest"],
        ["pytest", "uv run ruff", "poetry run pytest", "uv run --with pytest python"],
    ),
    "uv run": (["uv run pytest", "uv run"], ["uv sync"]),
    "sudo": (["sudo ls", "time sudo -u x ls"], ["ls sudo"]),
    "python -m pytest": (["python3 -m pytest -q"], ["pytest", "python -m mypy"]),
    "python manage.py migrate": (["uv run python3 ./manage.py migrate"], ["python manage.py check"]),
    "eslint": (
        ["npx -y eslint@9 .", "bunx eslint", "pnpm --filter web exec eslint", "yarn eslint", "eslint.cmd"],
        ["npx -p eslint tsc", "pnpm add eslint", "npm install eslint"],
    ),
    "biome check": (["npx @biomejs/biome@2 check"], ["npx @biomejs/biome format"]),
    "rspec": (["bundle exec rspec spec"], ["bundle add rspec"]),
    "terraform apply": (
        ["terraform -chdir=infra apply"],
        ["terraform plan -out apply", "terraform apply -help"],
    ),
    "gh pr create": (["gh -R a/b pr create", "gh pr --repo a/b create"], ["gh pr view create", "gh pr"]),
    "docker compose up": (["docker compose -f dev.yml up -d"], ["docker compose logs up"]),
    "cargo test": (["cargo +nightly test"], ["cargo build -p test"]),
    "scripts/test": (
        [
            "./scripts/test -k x",
            "/repo/scripts/test",
            "bash -eu scripts/test",
            "bash -euo pipefail scripts/test",
        ],
        ["test -f x", "other/test", "myscripts/test", "cat scripts/test", "bash -n scripts/test"],
    ),
    "./check.sh": (["./check.sh", "sh check.sh", ". ./check.sh"], ["check.sh", "bash -c check.sh"]),
    "git push --force": (
        ["git push origin main --force", "git push --force"],
        ["git push", "git push --force-with-lease", "git fetch --force"],
    ),
    "rm -rf": (["rm -fr x", "rm -r -f x", "rm x -rfv"], ["rm -r x"]),
    "go test -v": (["go test ./... -v"], ["go test -cover"]),
    "go test ./...": (["go test -race -count 1 ./...", "go test ./a ./..."], ["go test ./a", "go vet ./..."]),
    "go test -tags=e2e": (
        ["go test -tags e2e", "go test -tags=e2e ."],
        ["go test -tags unit", "go test e2e"],
    ),
    "pytest -m 'not slow'": (['pytest tests -m "not slow"'], ["pytest -m slow", "pytest -m not slow"]),
    "kubectl -n prod apply": (["kubectl apply -f x -n prod"], ["kubectl -n dev apply"]),
    "CI=1 npm test": (["A=b CI=1 npm test"], ["npm test"]),
    "mise run test": (
        ["mise run test", "mise -C x run test -- -v", "mise test"],
        ["mise run test:ci", "mise run lint test", "mise tasks info test"],
    ),
    "pnpm lint": (
        ["pnpm run lint", "pnpm -r --filter web lint"],
        ["pnpm --filter lint build", "pnpm add lint"],
    ),
    "npm run test": (["npm test", "npm run test -w web"], ["npm run build"]),
    "make lint": (["make fmt lint", "make -j 4 V=1 lint"], ["make", "make -C lint build", "make lint-fix"]),
    "df": (["df -h"], ["df --help"]),
    "kload --help": (["kload --help"], ["kload"]),
}


@pytest.mark.parametrize(("named", "typed"), [(named, each) for named in CASES for each in CASES[named][0]])
def test_a_command_matches_and_the_index_finds_it(named, typed):
    words = tuple(shlex.split(typed))
    assert commands.fault_in(named) == ""
    assert commands.matches(named, words)
    assert commands.index_key(named) in commands.lookup_keys(words)


@pytest.mark.parametrize(("named", "typed"), [(named, each) for named in CASES for each in CASES[named][1]])
def test_another_command_does_not_match(named, typed):
    assert not commands.matches(named, tuple(shlex.split(typed)))


@pytest.mark.parametrize(
    ("named", "reason"),
    [
        (" ", "is empty"),
        ("make lint && make test", "`&&`, but must be one command"),
        ("ls | wc", "`|`"),
        ("a; b", "`;`"),
        ("a\nb", "a line break"),
        ("git *", "wildcard"),
        ("npm run test:*", "wildcard"),
        ("make > log", '">"'),
        ("Bash(git commit)", '"("'),
        ("--force", "names no program"),
        ("CI=1", "names no program"),
        ("''", "names no program"),
        ("# lint", "names no program"),
        ("git commit -m 'x", "not closed"),
        ("sh -c 'make lint'", "name a command of that script"),
    ],
)
def test_what_can_never_match_is_refused_with_the_reason(named, reason):
    assert reason in commands.fault_in(named)


@pytest.mark.parametrize("named", ["grep 'a|b'", 'git add "*.go"', r"echo it\'s"])
def test_quoted_operators_are_plain_text(named):
    assert commands.fault_in(named) == ""
    assert commands.matches(named, shlex.split(named))
