"""Compiled loops: how they are declared, and where their machine code is kept between runs."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import UserProvidedCacheLocator
from numba.extending import intrinsic
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Bits = NDArray[np.uint64]

# Passing every index as 64 bits, and no constant as a literal, spares numba compiling a copy for each kind of caller.
wide = cast(Callable[[Any], int], np.int64)


_CACHE = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("matchwell"))
# Where the cache cannot be written, numba's own places follow.
_LOCATORS = f"{__name__}._AnyInstall,InTreeCacheLocator,UserWideCacheLocator"
_fingerprints: dict[str, str] = {}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop that Python calls. It is serial and frees the interpreter, so threads can share the work."""
    return _compile(function)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop that allocates nothing. Reference counts would cost more than its own work, so it keeps none."""
    return _compile(function, _nrt=False)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """As `inner`, but copied into each caller: for a few lines that are called often or must be vectorised."""
    return _compile(function, _nrt=False, forceinline=True)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts loading an item of the flattened array. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, numba.int64), generate


def address_of(test: Any, subject: object) -> int:
    """Where the code of `test(subject, int, int, int) -> bool` is, for `call_at`.

    numba compiles a callee again into every caller above it. A call by address spares a long chain of callers that.
    """
    signature = (numba.typeof(subject), *[numba.int64] * 3)
    test.compile(signature)
    compiled = test.overloads[signature]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@intrinsic  # type: ignore[untyped-decorator]
def call_at(typing: Any, address: Any, subject: Any, a: Any, b: Any, c: Any) -> Any:
    """In a kernel, `call_at(address, subject, a, b, c)` calls what `address_of` gave for a subject of this type."""
    signature = (subject, *[numba.int64] * 3)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        kind = context.call_conv.get_function_type(numba.boolean, signature)
        callee = builder.inttoptr(arguments[0], kind.as_pointer())
        return context.call_conv.call_function(builder, callee, numba.boolean, signature, arguments[1:])[1]

    return numba.boolean(numba.int64, *signature), generate


class _AnyInstall(UserProvidedCacheLocator):  # type: ignore[misc]
    """Leaves the source's own path out of the cache's, so every install of the same code shares one compilation."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return ""


def _compile[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    # numba notices edits to a kernel's own file only, so the folder's name covers the files that it calls as well.
    config = numba.config
    before = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(_CACHE / _fingerprint(function)), _LOCATORS
    try:
        compiler = numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
        return cast(Function, compiler(function))
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = before


def _fingerprint(function: Callable[..., Any]) -> str:
    module = function.__module__
    if module not in _fingerprints:
        imported = {getattr(value, "__module__", "") for value in function.__globals__.values()}
        called = "".join(_fingerprints[name] for name in sorted(imported & _fingerprints.keys()))
        # numba freezes the numbers that a kernel reads, wherever they were defined.
        called += str([value for value in function.__globals__.values() if isinstance(value, int | float | np.number)])
        source = Path(function.__code__.co_filename).read_bytes()
        _fingerprints[module] = hashlib.sha256(source + called.encode()).hexdigest()[:16]
    return _fingerprints[module]
