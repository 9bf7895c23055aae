"""Which simple commands a script has."""

import random

import pytest

from kload.formats import shellwords
from kload.hosts import shell

MESSAGE = """Don't say "done" (yet

1) `git push` and $(make deploy) wait; so does
git push --force
  EOF
rm -rf "build
"""


def found(script):
    return [command.words for command in shellwords.commands(script) if command.words]


@pytest.mark.parametrize("opening", ["<<'EOF'", '<<"EOF"', "<< EOF", "<<-EOF", "<<\\EOF"])
@pytest.mark.parametrize("closing", ["EOF\n)", "EOF\n   )", "EOF)"])
def test_a_commit_message_holds_no_commands_and_hides_none(opening, closing):
    message = f"$(cat {opening}\n{MESSAGE}{closing}"
    script = f'git add . && git commit -m "{message}" && git push'
    assert found(script) == [["git", "add", "."], ["cat"], ["git", "commit", "-m", message], ["git", "push"]]
    assert [each.document for each in shellwords.commands(script) if each.document] == [MESSAGE]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a  b\tc;d|e&&f\r\ng", [["a", "b", "c"], ["d"], ["e"], ["f"], ["g"]]),
        ("""a 'b c'"d e"f\\ g '' é""", [["a", "b cd ef g", "", "é"]]),
        ("a \\\n  b \\\r\n c", [["a", "b", "c"]]),
        ("a b#c # it's; d\ne", [["a", "b#c"], ["e"]]),
        ('a "x $(b "c d") y" e', [["b", "c d"], ["a", 'x $(b "c d") y', "e"]]),
        ("git -C $(pwd) commit", [["pwd"], ["git", "-C", "$(pwd)", "commit"]]),
        ("X=$(a $(b)) c", [["b"], ["a", "$(b)"], ["X=$(a $(b))", "c"]]),
        ("a $( (b); c) d", [["b"], ["c"], ["a", "$( (b); c)", "d"]]),
        ('a `b` "`c`" d', [["b"], ["c"], ["a", "`b`", "`c`", "d"]]),
        (r"""a '$(b)' "\$(c) \`d\` \" \\ \n" """, [["a", "$(b)", '$(c) `d` " \\ \\n']]),
        (r"a $'it\'s; b'; c", [["a", "it's; b"], ["c"]]),
        ("a $((1 << (2 + 3))) ${x:-b; c}\nd", [["a", "$((1 << (2 + 3)))", "${x:-b; c}"], ["d"]]),
        ("diff <(a) <(b) c", [["a"], ["b"], ["diff", "/dev/fd/63", "/dev/fd/63", "c"]]),
        ("x=(git push); a", [["x=(git push)"], ["a"]]),
        ("case $x in\npytest) a;;\nesac", [["case", "$x", "in"], ["a"], ["esac"]]),
        ("a <<E && b\nc\nE\nd", [["a"], ["b"], ["d"]]),
        ('a "b; c', [["a", "b; c"]]),
    ],
)
def test_the_words_of_each_command(script, expected):
    assert found(script) == expected


def test_redirections_stay_with_their_command():
    *_, command = shellwords.commands("a <in 2>&1 $(b) >>out &>all c")
    assert (command.words, command.inputs, command.outputs) == (["a", "$(b)", "c"], ["in"], ["out", "all"])


def test_substitutions_are_subshells_of_their_own():
    depths = [(each.words[:1], each.depth) for each in shellwords.commands("a $(cd x) $(b)")]
    assert depths == [([], 0), (["cd"], 1), ([], 0), (["b"], 1), (["a"], 0)]


def test_long_quotes_and_documents_are_passed_over_but_endless_words_are_not():
    text = "line $x\n" * 50_000
    assert found(f'a "{text}" <<E\n{text}E\nb')[-1] == ["b"]
    assert ["b"] not in found("a " * 50_000 + "; b")
    assert len(found('"$(' * 50_000)) < 50_000


def test_no_word_is_made_up_from_a_broken_script():
    pieces = [*"\"'`\\$(){}<>&|;#\n =\0é\ud800", "<<E", "\nE\n", "$(", "word"]
    chance = random.Random(0)
    for _ in range(3_000):
        script = "".join(chance.choices(pieces, k=chance.randrange(12)))
        for command in shellwords.commands(script):
            assert command.depth >= 0
            assert set("".join(command.words).replace("/dev/fd/63", "")) <= {*script, ")"}


@pytest.mark.parametrize("folder", ["$(pwd)", "`pwd`", '"$(pwd)"'])
def test_a_path_that_begins_with_a_substitution_is_not_guessed(folder):
    call = shell.before(f"touch {folder}/a.go b.go", "/app")
    assert [each.path for each in call.touches] == ["/app/b.go"]
