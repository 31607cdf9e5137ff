"""Spares Triton's interpreter work that changes no result, and takes most of its time."""

import os
from functools import cache

if os.environ.get("TRITON_INTERPRET") == "1":
    from triton.runtime import interpreter

    # It checks for overflow, and then drops the results.
    interpreter.interpreter_builder.options = interpreter.InterpreterOptions(sanitize_overflow=False)
    # It patches the language at each call inside a kernel, though the launch and the first such call have done so.
    patch_once = cache(interpreter._patch_lang)

    def call(function, *arguments, **keywords):
        patch_once(function.fn)
        return function.rewrite()(*arguments, **keywords)

    interpreter.InterpretedFunction.__call__ = call
