"""The Verilog of a whole system: the core, its memory, and a kernel behind the adapter of its coupling."""

from pathlib import Path

from msgspec import Struct

from montsweep.board._layout import CONTROL_WORDS, MAGIC, Layout
from montsweep.errors import BuildError
from montsweep.model.design import Hardware
from montsweep.model.interface import Interface
from montsweep.overlay import _wrapper as wrapper
from montsweep.support.bundled import package_folder

TOP, CORE = "montsweep_system", "VexRiscv_FullCfu.v"
MEMORY_ADDRESS, KERNEL_ADDRESS = 0x40000000, 0x80000000

_FIXED = Path(__file__).with_name("rtl")


class Memory(Struct, frozen=True):
    """In bytes. The stack comes first, so that it overflows into nothing; then the program, which starts there."""

    size: int
    stack: int


def system(coupling: str, kernel: Hardware | None, memory: Memory) -> Hardware:
    """`kernel` is None for the coupling "none"."""
    settings = {"COUPLING": f'"{coupling}"', "MEMORY_WORD_BITS": memory.size.bit_length() - 3}
    settings["STACK_BYTES"] = memory.stack
    files = {path.name: path.read_text(encoding="utf-8") for path in sorted(_FIXED.glob("*.v"))}
    files[f"{TOP}.v"] = "".join(f"`define {name} {value}\n" for name, value in settings.items()) + files[f"{TOP}.v"]
    files[CORE] = (package_folder("pythondata_cpu_vexriscv") / "verilog" / CORE).read_text(encoding="utf-8")
    return Hardware(wrapper.beside(kernel, files | _accelerator(kernel)) if kernel else files, Interface(TOP, ()))


def _accelerator(kernel: Hardware) -> dict[str, str]:
    if buffers := wrapper.masters(kernel.interface):
        raise BuildError(
            f"{next(iter(buffers)).name} is a stream or has m_axi, and a processor can be coupled only to a kernel "
            "whose arguments are arrays and scalars"
        )
    layout = Layout(kernel.interface.parameters)
    sections, files = wrapper.kernel_side(kernel, layout, is_early=False)
    files |= {name: (wrapper.FIXED / name).read_text("utf-8") for name in ("montsweep_control.v", "montsweep_ram.v")}
    template = (_FIXED / "montsweep_accelerator.v.in").read_text(encoding="utf-8")
    files["montsweep_accelerator.v"] = template.format(
        module=kernel.interface.module,
        word_bits=layout.word_bits,
        control_words=CONTROL_WORDS,
        magic=MAGIC,
        body=wrapper.indented(sections),
    )
    return files
