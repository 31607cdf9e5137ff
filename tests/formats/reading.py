"""Whole files of parses as lists, for tests to compare. A sentence that cannot be read is an error."""

from vlparse_core.formats.by_suffix import each_parse


def read_parses(path):
    return list(each_parse(path))
