from scripts.check_install import commands_in, python_in

PAGE = """`vlparse prepare` downloads, and `vlparse.json` is a file.

```sh
source .venv/bin/activate
vlparse parse sample:cat "A cat." \\
  --svg cat.svg  # draws it
vlparse prepare
```

vlparse is a workbench. Try `vlparse app
--demo`.

```python
print(1)
```
"""


def test_commands_come_from_blocks_and_sentences_in_order_and_once():
    parse = ["parse", "sample:cat", "A cat.", "--svg", "cat.svg"]
    assert commands_in(PAGE) == [["prepare"], parse, ["app", "--demo"]]


def test_python_comes_from_its_blocks_alone():
    assert python_in(PAGE) == ["print(1)\n"]
