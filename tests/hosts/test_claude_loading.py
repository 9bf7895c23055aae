# fmt: off
READING = [
    "cat FILE", "cat -n FILE", 'cat "FILE"', "cat ./FILE # a note", "A=1 cat FILE", "nl FILE",
    "head FILE", "head -1 FILE", "head -n 1 FILE", "head --lines=1 FILE", "tail -n1 FILE", "sed -n '1,2p' FILE",
    "grep x FILE", "grep -in X FILE", "grep -C 2 x FILE", "egrep x FILE",
    "echo a && cat FILE", "cat other; cat FILE\nprintf a",
]
NOT_READING = [
    "cat FILE other", "cat -A FILE", "/bin/cat FILE", "cat < FILE", "cat FILE 2>&1", "cat FILE | head",
    "cat FILE; ls", "cat FILE || true", "cd . && cat FILE", "head -c 1 FILE", "tail -n +1 FILE", "nl -ba FILE",
    "sed -n '1,$p' FILE", "sed -n /x/p FILE", "wc -l FILE",
    "grep y FILE", "grep -c x FILE", "grep -rn x FILE", "grep x FILE; echo a",
]
# fmt: on
