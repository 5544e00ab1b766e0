"""A Vitis HLS project as a kernel. docs/reference/projects.md describes what is read.

Tcl script → script.py ┐
                       ├→ commands → solution.py → load.py → Kernel
hls_config → config.py ┘
"""
