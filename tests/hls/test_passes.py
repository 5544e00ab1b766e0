"""Each pass over loops and arrays, on a few lines of IR. `after` also runs the IR before and after."""

import pytest

from montsweep.hls.ir import Load
from montsweep.hls.passes.flatten import flatten
from montsweep.hls.passes.forward import forward
from montsweep.hls.passes.hoist import hoist
from montsweep.hls.passes.narrow import narrow
from montsweep.hls.passes.partition import partition
from montsweep.hls.passes.pipeline import pipeline_by_default
from montsweep.hls.passes.promote import promote
from montsweep.hls.passes.share import share_ports
from montsweep.hls.passes.tables import make_tables
from montsweep.hls.passes.unroll import unroll
from montsweep.model.design import VITIS_DEFAULTS
from montsweep.model.directives import ArrayPartition
from tests.hls.ir_text import after, loops, read, tidy

SUM = """
    argument x: u8[4]
    argument y: u10[1]
    loop sum (unroll=2):
      carry i: u8 = 0
      carry total: u10 = 0
      word = x[i]
      step = add8(i, 1)
      next i = step
      next total = add10(total, word) -> total.1
      again lt1(step, 4)
    y[0] = total.1
"""


def test_the_printer_writes_what_was_read():
    assert after(SUM) == tidy(SUM)


def test_unroll_counts_the_trips_and_copies_the_body():
    assert after(SUM, unroll, narrow) == tidy("""
        argument x: u8[4]
        argument y: u10[1]
        loop sum (trips=2, unroll=2):
          carry more: u1 = 1
          carry i: u1 = 0
          carry total: u10 = 0
          word = x[concat2(i, at=[1])]
          word.1 = x[concat2(1, i, at=[0, 1])]
          next more = i
          next i = sub1(i, 1)
          next total = add10(word.1, add10(total, word)) -> total.1
          again more
        y[0] = total.1
    """)


def test_promote_turns_an_array_with_constant_indices_into_values():
    source = """
        argument x: u8[2]
        local t: u8[2]
        a = x[0]
        t[0] = 7
        t[0] = a if lt1(a, 100)
        b = t[0]
        x[1] = b
    """
    assert after(source, promote) == tidy("""
        argument x: u8[2]
        a = x[0]
        x[1] = select8(lt1(a, 100), a, 7)
    """)


def test_forward_loads_an_element_once_and_merges_stores():
    source = """
        argument x: u8[4]
        a = x[0]
        x[1] = a
        b = x[1]
        c = x[0]
        x[1] = mul8(b, c)
    """
    assert after(source, forward) == tidy("""
        argument x: u8[4]
        a = x[0]
        x[1] = mul8(a, a)
    """)


def test_narrow_drops_what_nothing_reads():
    source = """
        argument x: u16[2]
        argument y: u4[1]
        local t: u16[4]
        a = x[0]
        b = x[1]
        t[0] = b
        y[0] = mul16(a, a)
    """
    assert after(source, narrow) == tidy("""
        argument x: u16[2]
        argument y: u4[1]
        a = x[0]
        y[0] = mul4(a, a)
    """)


def test_narrow_drops_the_first_value_of_what_only_the_code_after_a_loop_reads():
    source = """
        argument x: u8[4]
        argument y: u8[1]
        before = y[0]
        loop find:
          carry i: u2 = 0
          carry last: u8 = before
          word = x[i]
          next i = add2(i, 1)
          next last = word -> last.1
          again lt1(i, 3)
        y[0] = last.1
    """
    assert "carry last: u8 = 0\n" in after(source, narrow)
    assert "before" not in after(source, narrow)


def test_partition_sends_an_access_only_to_the_banks_that_it_can_reach():
    function = read("""
        argument x: u2[8]
        i = x[1]
        a = x[concat3(i, at=[1])]
        x[i] = a
    """)
    function.arguments["x"].partitions = [ArrayPartition("f", "x", "cyclic", 2)]
    after(function, lambda each: partition(each, 16))
    banks = [(isinstance(each, Load), each.place.bank.name) for each in function.body]
    assert banks == [(True, "x_1"), (True, "x_0"), (False, "x_0"), (False, "x_1")]


DOT = """
    argument k: u8[2]
    argument x: u8[4]
    argument y: u8[2]
    loop dot (trips=4):
      carry i: u2 = 0
      gain = k[1]
      word = x[i]
      old = y[0]
      y[0] = add8(old, mul8(gain, word)){}
      next i = add2(i, 1)
      again lt1(i, 3)
"""


def test_hoist_reads_once_and_keeps_a_sum_in_a_register():
    assert after(DOT.format(""), hoist, narrow) == tidy("""
        argument k: u8[2]
        argument y: u8[2]
        argument x: u8[4]
        gain = k[1]
        y.1 = y[0]
        loop dot (trips=4):
          carry i: u2 = 0
          carry y.2: u8 = y.1
          word = x[i]
          next i = add2(i, 1)
          next y.2 = add8(y.2, mul8(gain, word)) -> y.3
          again not1(eq1(i, 3))
        y[0] = y.3
    """)


def test_hoist_writes_back_only_what_the_loop_wrote():
    assert after(DOT.format(" if lt1(word, 30)"), hoist).endswith("if written.1\n")


@pytest.mark.parametrize(("index", "stays"), [("i", True), ("concat2(slice1(i, at=[0]), at=[1])", False)])
def test_hoist_leaves_a_load_that_a_store_may_reach(index, stays):
    function = read(f"""
        argument x: u8[4]
        loop scale (trips=4):
          carry i: u2 = 0
          gain = x[1]
          x[{index}] = add8(gain, 1)
          next i = add2(i, 1)
          again lt1(i, 3)
    """)
    after(function, hoist)
    assert isinstance(function.body[0], Load) != stays


TABLE = """
    argument x: u2[2]
    local t: u2[4]
    a = x[0]
    {before}
    loop fill:
      carry i: u8 = 0
      t[i] = mul2(i, {factor})
      next i = add8(i, 1)
      again lt1(i, 3)
    {between}
    t[0] = 2{when}
    b = t[a]
    x[0] = b
"""


def table(factor="3", before="c = a", between="d = a", when=""):
    return TABLE.format(factor=factor, before=before, between=between, when=when)


def test_an_array_that_is_filled_with_constants_becomes_a_table():
    assert after(table(), make_tables, narrow) == tidy("""
        argument x: u2[2]
        constant t: u2[4] = [2, 3, 2, 1]
        a = x[0]
        b = t[a]
        x[0] = b
    """)


@pytest.mark.parametrize(
    "change", [{"factor": "a"}, {"when": " if lt1(a, 2)"}, {"between": "e = t[a]\n    x[1] = e"}], ids=str
)
def test_an_array_that_can_differ_stays_a_ram(change):
    assert "local t" in after(table(**change), make_tables)


NEST = """
    argument x: u8[16]
    argument y: u8[4]
    loop rows:
      carry i: u8 = 0
      start = y[i]
      loop columns (ii=1){when}:
        carry j: u8 = 0
        carry total: u8 = start
        word = x[add8(mul8(i, 3), j)]
        next j = add8(j, 1)
        next total = add8(total, word) -> total.1
        again lt1(j, {last})
      y[i] = total.1
      next i = add8(i, 1)
      again lt1(i, 3)
"""


def flattened(asked=True, when="", last="2"):
    function = read(NEST.format(when=when, last=last))
    function.defaults = VITIS_DEFAULTS
    loops(function)[1].flatten = asked
    after(function, unroll, flatten, narrow)
    return function


def test_flatten_runs_the_code_around_the_inner_loop_in_its_first_and_last_iterations():
    assert [(each.label, each.trips, each.ii) for each in loops(flattened())] == [("rows_columns", 12, 1)]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"last": "i"}, "the trip count of columns is not a constant"),
        ({"when": " if lt1(start, 99)"}, "columns runs only under a condition"),
        ({"asked": None}, "the access to y beside columns could raise the II"),
    ],
)
def test_flatten_says_why_it_does_not(change, why):
    function = flattened(**change)
    assert len(loops(function)) == 2
    assert function.notes == [f"f.cpp:1: rows is not flattened: {why}."]


@pytest.mark.parametrize(("last", "iis"), [("63", [1, None]), ("64", [None, 1]), ("i", [None, 1])])
def test_by_default_a_short_inner_loop_unrolls_into_a_pipeline(last, iis):
    function = read(NEST.format(when="", last=last).replace(" (ii=1)", ""))
    function.defaults = VITIS_DEFAULTS
    pipeline_by_default(function)
    assert [each.ii for each in loops(function)] == iis


BRANCHES = """
    argument x: u8[4]
    argument k: u2[1]
    c = k[0]
    a = x[0] if eq1(c, 0)
    x[1] = a if eq1(c, 0)
    b = x[2] if {other}
    x[3] = b if {other}
"""


def shared(other):
    return after(BRANCHES.format(other=other), lambda each: partition(each, 16), share_ports)


def test_exclusive_branches_share_their_accesses():
    assert shared("not1(eq1(c, 0))") == tidy("""
        argument k: u2[1]
        argument x: u8[4]
        c = k[0]
        v = eq1(c, 0)
        a = x[select2(v, 0, 2)]
        x[select2(v, 1, 3)] = a
    """)


@pytest.mark.parametrize(
    ("other", "count"),
    [
        ("eq1(c, 2)", 2),
        ("or1(eq1(c, 1), eq1(c, 2))", 2),
        ("not1(or1(eq1(c, 0), eq1(c, 1)))", 2),
        ("not1(eq1(c, 1))", 4),
        ("or1(eq1(c, 0), eq1(c, 2))", 4),
    ],
)
def test_only_branches_that_exclude_each_other_do(other, count):
    assert shared(other).count("x[") == count
