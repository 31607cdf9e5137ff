"""Ways to spoil a file. Each takes its bytes and a source of chance."""

import json
import re

ODD_JSON = [
    *("null", "true", "0", "-1", "1.5", "NaN", "-Infinity", "1e308", "1e999", str(2**31), str(10**400), "9" * 5000),
    *('""', '" "', '"1"', r'"\ud800"', r'"\u0000"', "[]", "[[]]", "[null]", "[1, 2]", '["a"]', "{}", '{"a": {}}'),
    *(r'{"\ud800": 1}', "[" * 3000 + "]" * 3000),
]
ODD_TEXT = [*'\0\t\r\n"(),;|#[]<&_-0²٣\u2028\ufeff', "", "  ", "nan", "1e999", "-1", "99", "9" * 5000, "1-2", "['a']"]
_PLACEHOLDER = "spoilt here"


def cut(data, chance):
    return data[: chance.randrange(len(data))]


def with_a_bit_flipped(data, chance):
    place = chance.randrange(len(data))
    return data[:place] + bytes([data[place] ^ 1 << chance.randrange(8)]) + data[place + 1 :]


def without_a_line(data, chance):
    lines = data.split(b"\n")
    del lines[chance.randrange(len(lines))]
    return b"\n".join(lines)


def with_lines_swapped(data, chance):
    lines = data.split(b"\n")
    one, other = chance.randrange(len(lines)), chance.randrange(len(lines))
    lines[one], lines[other] = lines[other], lines[one]
    return b"\n".join(lines)


def with_odd_text(data, chance):
    """In place of a word, a number or a mark."""
    piece = chance.choice(list(re.finditer(rb"\w+|\W", data)))
    return data[: piece.start()] + chance.choice(ODD_TEXT).encode() + data[piece.end() :]


def with_an_odd_json_value(data, chance):
    """Or key. A file that is not JSON gets odd text."""
    try:
        records = [json.loads(line) for line in data.splitlines()]
    except ValueError:
        return with_odd_text(data, chance)
    holder, key = chance.choice(list(_places(records)))
    odd = chance.choice(ODD_JSON)
    if isinstance(holder, dict) and odd.startswith('"') and chance.random() < 0.5:
        holder[_PLACEHOLDER] = holder.pop(key)
    else:
        holder[key] = _PLACEHOLDER
    return "\n".join(map(json.dumps, records)).replace(f'"{_PLACEHOLDER}"', odd).encode()


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


DAMAGES = [cut, with_a_bit_flipped, without_a_line, with_lines_swapped, with_odd_text, with_an_odd_json_value]
