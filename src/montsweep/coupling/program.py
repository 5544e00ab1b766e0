"""Builds a point's firmware: its own C or a default, with the driver or, for software alone, the kernel's C++."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from montsweep.board._manifest import FORMAT, Manifest
from montsweep.coupling.job import MOST_BYTES, Job
from montsweep.coupling.profile import open_elf
from montsweep.coupling.verilog import KERNEL_ADDRESS, MEMORY_ADDRESS, Memory
from montsweep.cxx import clang
from montsweep.cxx.entry import native_entry
from montsweep.cxx.signature import source_key, top_function
from montsweep.errors import BuildError
from montsweep.fabric.yosys import tool_versions
from montsweep.kernel import Point
from montsweep.model.design import Design, write_files
from montsweep.model.interface import Parameter
from montsweep.overlay._driver_files import BASE_ADDRESS, OPERATIONS_IN_C, driver_files, number_words, templates
from montsweep.overlay._folder import load_board
from montsweep.overlay._programs import zig_cc
from montsweep.support.bundled import package_folder
from montsweep.support.cache import code_hash, stage

ELF = "firmware.elf"

_RUNTIME = Path(__file__).with_name("runtime")
_STACK_BYTES, _LEAST_MEMORY, _MOST_MEMORY = 16 << 10, 64 << 10, 16 << 20
_OF_THE_DRIVER = ("bare_metal.c", "batch.c", "bus.c", "operations.c", "overlay.c", "turns.c")
# Rocket's pipeline is the nearest to this core's that clang can schedule for.
_FOR_THE_CORE = (
    *("-target", "riscv32-unknown-elf", "-march=rv32im_zicsr", "-mtune=rocket", "-O2", "-gdwarf-4"),
    *("-fdebug-compilation-dir=.", "-ffunction-sections", "-fdata-sections", "-DNDEBUG"),
)
_FOR_A_KERNEL = (
    *("-D__SYNTHESIS__", "-D_LIBCPP_HAS_MUSL_LIBC=1", "-D_LIBCPP_HAS_THREAD_API_PTHREAD=1", "-D_GNU_SOURCE"),
    *("-Xclang", "-fexperimental-max-bitint-width=65536", "-fno-c++-static-destructors", "-fno-strict-aliasing"),
    "-fstack-usage",
)
_C_HEADERS = ("include", "libc/include/riscv32-linux-musl", "libc/include/generic-musl")
_WITHOUT_A_CLOCK_OR_THREADS = ("-DMONTSWEEP_MILLISECONDS()=0", "-DMONTSWEEP_LOCK()=", "-DMONTSWEEP_UNLOCK()=")


@dataclass(frozen=True)
class Program:
    elf: Path
    job: Job
    image: bytes
    """The memory's contents, from the end of the stack."""
    job_address: int
    memory: Memory


def build_program(point: Point, parameters: Sequence[Parameter], operand_bits: int) -> Program:
    """`operand_bits` is the length of the longest number that a job holds."""
    kernel, board, offset = point.kernel, load_board("zedboard"), KERNEL_ADDRESS - BASE_ADDRESS
    design = point.id, kernel.operation, point.knobs, board, point.clock_ns
    designs = [(point, Manifest(FORMAT, *design, 0, {}, tuple(parameters), secrets=(), offset=offset))]
    job = Job(kernel.operation, parameters, number_words(designs, operand_bits))
    files = {f"montsweep/{name}": text for name, text in driver_files(designs, operand_bits).items()}
    files |= {f"montsweep/{name}": text for name, text in _runtime(point, job).items()}
    files |= kernel.firmware.files if kernel.firmware else {}
    runs_cpp = point.coupling == "none" and kernel.operation == "call"
    ours = ["start.c", "library.c", *["function.c"] * runs_cpp, *_OF_THE_DRIVER * (point.coupling != "none")]
    sources = [*_firmware_sources(point), *(f"montsweep/{name}" for name in ours)]
    objects = _kernel_in_software(point.alone.design()) if runs_cpp else []
    stack = _STACK_BYTES + -(-sum(map(_frame_bytes, objects)) // 1024) * 1024

    def build(folder: Path) -> None:
        write_files(folder, files)
        compiled = [_compile(folder, source, f"{k}.o", point.coupling == "tight") for k, source in enumerate(sources)]
        _link(folder, [*compiled, *objects], MEMORY_ADDRESS + stack)

    inputs = files, sources, list(map(str, objects)), code_hash("coupling.program", "coupling.runtime"), tool_versions()
    return _loaded(stage("firmware", inputs, build) / ELF, job, stack)


def _runtime(point: Point, job: Job) -> dict[str, str]:
    files = {path.name: path.read_text(encoding="utf-8") for path in sorted(_RUNTIME.glob("*.[ch]"))}
    for name in ("firmware.h", "default.c", "function.c"):
        template = templates(_RUNTIME).get_template(f"{name}.in")
        files[name] = template.render(point=point, fields=job.fields, most_bytes=MOST_BYTES)
    return files


def _firmware_sources(point: Point) -> Sequence[str]:
    kernel = point.kernel
    if kernel.firmware:
        return kernel.firmware.sources
    has_driver = kernel.driver.source and kernel.operation in OPERATIONS_IN_C and point.coupling != "none"
    if kernel.operation != "call" and not has_driver:
        how = "in software" if point.coupling == "none" else "with the kernel"
        raise BuildError(
            f"{kernel.name} needs C that does {kernel.operation} {how}: name it as `firmware` in kernel.toml"
        )
    return ["montsweep/default.c"]


def _headers(folders: Sequence[str]) -> list[str]:
    return ["-nostdinc", *(f"-isystem{package_folder('ziglang') / 'lib' / each}" for each in folders)]


def _compile(folder: Path, source: str, name: str, is_tight: bool) -> Path:
    flags = [*_FOR_THE_CORE, *_headers(_C_HEADERS), "-I.", "-Imontsweep", *_WITHOUT_A_CLOCK_OR_THREADS]
    flags += ['-DMONTSWEEP_ACCESS="instructions.h"'] * is_tight
    clang.run(["clang", *flags, "-x", "c", "-c", f"./{source}", "-o", name], folder)
    return folder / name


def _kernel_in_software(design: Design) -> list[Path]:
    def build(folder: Path) -> None:
        write_files(folder, design.files)
        with (folder / top_function(design).source).open("a", encoding="utf-8") as file:
            file.write(native_entry(design))
        flags = [each for each in clang.flags(design) if not each.startswith("-isystem")]
        flags += [*_FOR_THE_CORE, *_headers(["libcxx/include", "libcxxabi/include", *_C_HEADERS]), *_FOR_A_KERNEL]
        for number, source in enumerate(design.sources):
            clang.run(["clang", *flags, "-c", *clang.source_flags(design, source), "-o", f"kernel{number}.o"], folder)

    folder = stage("firmware", (source_key(design), code_hash("coupling.program", "cxx"), tool_versions()), build)
    return sorted(folder.glob("kernel*.o"))


def _frame_bytes(compiled: Path) -> int:
    """Of all its functions together, which no chain of calls can pass, since a kernel has no recursion."""
    usage = compiled.with_suffix(".su")
    return sum(int(line.split("\t")[1]) for line in usage.read_text("utf-8").splitlines()) if usage.exists() else 0


def _link(folder: Path, objects: Sequence[Path], address: int) -> None:
    script = folder / "link.ld"
    script.write_text(templates(_RUNTIME).get_template("link.ld.in").render(address=address), encoding="utf-8")
    target = "-target", "riscv32-freestanding", "-mcpu=generic_rv32+m+zicsr", "-O2"
    zig_cc(target, [*objects, "-Xlinker", "-T", "-Xlinker", script, "-Wl,--gc-sections", "-o", folder / ELF])


def _loaded(path: Path, job: Job, stack: int) -> Program:
    image = bytearray()
    with open_elf(path) as elf:
        for section in map(elf.get_section_by_name, (".text", ".data")):
            at = section["sh_addr"] - MEMORY_ADDRESS - stack
            if stack + at + section["sh_size"] > _MOST_MEMORY:
                raise BuildError(f"the firmware and its data need more than the limit of {_MOST_MEMORY >> 20} MiB")
            image += bytes(at - len(image)) + section.data()
        (symbol,) = elf.get_section_by_name(".symtab").get_symbol_by_name("montsweep_the_job")
    size = max(_LEAST_MEMORY, 1 << (stack + len(image) - 1).bit_length())
    return Program(path, job, bytes(image), symbol["st_value"], Memory(size, stack))
