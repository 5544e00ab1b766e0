"""Derives a design space from a kernel's loops and arrays, and writes it as a kernel.toml and a sweep file.

survey.py (what is there) → loops.py, arrays.py (the knobs for it) → draft.py (the two files)
"""

import dataclasses
from pathlib import Path

from montsweep.errors import InputError
from montsweep.kernel.folder import MANIFEST
from montsweep.model.design import write_files
from montsweep.sweep.explore.arrays import add_array_knobs
from montsweep.sweep.explore.draft import HEAD, Draft
from montsweep.sweep.explore.loops import LoopKnobs
from montsweep.sweep.explore.survey import survey
from montsweep.sweep.space import SWEEP_FILE, Sweep, load_sweep


def explored(given: Sweep, folder: Path, needs_our_compiler: bool) -> Sweep:
    """Writes the two files into `folder`. `given` brings the kernel, the part and the backends' settings."""
    if len(given.kernels) != 1:
        raise InputError(f"--explore takes one kernel or project, and {given.name} has {len(given.kernels)}")
    if given.has_processor:
        raise InputError("--explore takes a kernel alone; add `coupling` to the sweep file that it writes")
    for path in (folder / MANIFEST, folder / SWEEP_FILE):
        if path.exists() and not path.read_bytes().startswith(HEAD.encode()):
            raise InputError(f"--explore would replace {path}; choose another folder with --out")
    (kernel,) = given.kernels.values()
    found, draft = survey(kernel.point(given.part).design(), needs_our_compiler), Draft(kernel)
    loops = LoopKnobs(draft, found)
    widest = add_array_knobs(draft, found, loops)
    draft.starts = [{}, widest, *loops.starts(widest)]
    write_files(folder, {MANIFEST: draft.kernel_file(folder), SWEEP_FILE: draft.sweep_file(given)})
    return dataclasses.replace(load_sweep(folder / SWEEP_FILE), name=given.name)
