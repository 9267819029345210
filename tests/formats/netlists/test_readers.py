"""What the netlist readers accept, and how they refuse."""

import pytest
from netlist_helpers import read

from threshlogic.api.simulate import simulate
from threshlogic.errors import InputError

BLIF = ".model m\n.inputs a b\n.outputs y\n"
BENCH = "INPUT(a)\nOUTPUT(y)\n"
TH = "title\n.input a b\n.output y\n"
VERILOG = "module m(input a, b, output y);\n"
JSON = '{"format": "threshlogic-network", "version": 1, "inputs": ["a"], "outputs": [], "neurons": '
BOMB = "".join(f".model m{i}\n.inputs a\n" + f".subckt m{i + 1} a=a\n" * 2 + ".end\n" for i in range(60))


@pytest.mark.parametrize(
    ("form", "text", "message"),
    [
        ("aig", "aig 1000000000000 0 0 0 1000000000000\n", "in:1: .* gates are more than the limit"),
        ("aig", "aig 1000000000000 1000000000000 0 0 0\n", "in:1: .* ports are more than the limit"),
        ("aag", "aag 9000000 0 0 0 9000000\n", "ends before AND gate 1 of 9000000"),
        ("aig", "aig 2 1 0 1 1\n4\n\x00\x00", "AND gate 1 does not read earlier"),
        ("aag", "aag 3 1 0 1 1\n2\n4\n4 2 6\n", "in:4: nothing drives literal 6"),
        ("aag", "aag 3 1 0 1 2\n2\n4\n4 2 6\n6 4 2\n", "in:4: a loop .* 4, 6"),
        ("aag", "aag 3 1 0 1 2\n2\n4\n4 2 2\n4 3 2\n", "in:5: 4 has two drivers; see also line 4"),
        ("aag", "aag 12 1 0 1 1\n2\n24\n24 2 2", "in:4: the file may be cut short"),
        ("aag", "aag 1 0 1 1 0\n2 3 2\n2\n", "in:2: latch q0 has no known initial value; give --init"),
        ("aag", "aag 1 1 0 0 0 1 1\n2\n2\n3\n", "constraints"),
        ("aag", "aag 1 1 0 2 0\n2\n2\n3\no0 f\no1 f\n", "more than one output is named 'f'"),
        ("blif", BLIF + ".names a y\n1 1\n.names b y\n1 1\n", "in:6: y has two drivers; see also line 4"),
        ("blif", BLIF + ".names b a\n1 1\n", "in:4: a has two drivers; see also line 2"),
        ("blif", BLIF + ".conn t y\n.conn typo t\n", "in:5: nothing drives typo"),
        ("blif", BLIF + ".end\n", "in:3: nothing drives the output y"),
        ("blif", BLIF + ".names a b y\n", "in:4: the file ends before the rows of y"),
        ("blif", BLIF + ".names a b y\n11 1\n1", "in:6: a row of y needs 2"),
        ("blif", BLIF + ".names a b y\n11 1\n00 0\n", "in:6: the rows of y must all end in 1"),
        ("blif", BLIF + ".latch a y\n", "in:4: latch y has no known initial value"),
        ("blif", BLIF + ".latch a y ah b 0\n", "in:4: latch y is level-sensitive"),
        ("blif", BLIF + ".latch y y re a 0\n.latch y z re b 0\n", "in:5: latch z brings a second clock"),
        ("blif", BLIF + ".latch a y re b 0\n.latch y z fe b 0\n", "rising b and falling b"),
        (
            "blif",
            BLIF + ".names a b c\n11 1\n.latch a y re c 0\n",
            "in:6: the clock of latch y must be an input",
        ),
        ("blif", BLIF + ".latch b y re b 0\n", "the clock b is also used as data"),
        ("blif", BLIF + ".subckt $_DFF_PP0_ C=a R=b D=y Q=y\n", "in:4: .* asynchronous reset"),
        ("blif", BLIF + ".subckt $_AND_ A=a Y=y\n", r"in:4: nothing drives \$_AND_#1.B"),
        ("blif", BLIF + ".subckt $_NOT_ A=a Z=y\n", "in:4: .*Z=y"),
        (
            "blif",
            BLIF + ".names $undef\n.conn $undef y\n",
            "in:3: the output y depends on an undefined .*--missing",
        ),
        ("blif", BLIF + ".subckt m a=a b=b y=y\n", "contains itself"),
        (
            "blif",
            BLIF + ".subckt box y=y\n.end\n.model box\n.outputs y\n.blackbox\n.end\n",
            "in:4: .* of box",
        ),
        ("blif", BLIF + ".search other.blif\n", "in:4: unknown or incomplete command"),
        ("blif", BOMB + ".model m60\n.inputs a\n.end\n", "more than the limit"),
        ("bench", BENCH + "y = AND(a, c)\n", "in:3: nothing drives c"),
        ("bench", BENCH + "y = MAJ(a, a, a)\n", "in:3: y has the unknown gate MAJ"),
        ("bench", BENCH + "y = NOT(a, a)\n", "in:3: .* cannot have 2 inputs"),
        ("bench", BENCH + "y = LUT 0x1f (a)\n", "in:3: the table of y is too long"),
        ("bench", BENCH + "y = AND(a, ", "in:3: expected"),
        ("bench", BENCH + "y = DFF(a)\n", "in:3: latch y has no known initial value"),
        ("th", TH + ".threshold a c y\n1 1 2\n", "in:4: nothing drives c"),
        ("th", TH + ".threshold a b y\n1 1\n", "in:5: y needs 2 weights and a threshold"),
        ("th", TH + ".threshold a b y\n", "the end of the file"),
        ("th", TH + ".threshold a b y\n9 9 1", "in:5: the file may be cut short"),
        ("th", TH + ".threshold a b y\n1 0.5 1\n", "in:5: expected the whole-number weights of y"),
        ("th", TH + ".threshold a z y\n1 1 2\n.threshold y z\n1 1\n", "in:4: a loop .* y, z"),
        ("th", TH + ".threshold a y\n1 1\n.threshold b y\n1 1\n", "in:6: y has two drivers"),
        ("th", TH + f".threshold a y\n1 {'9' * 5000}\n", "in:5: 5,000 digits"),
        ("verilog", VERILOG + "assign y = a & c;\nendmodule", "in:2: nothing drives c"),
        ("verilog", VERILOG + "assign y = a;\nnot (y, b);\nendmodule", "in:3: y has two drivers"),
        ("verilog", VERILOG + "assign y = a & ~t, t = y | b;\nendmodule", "in:2: a loop .* (y, t|t, y)$"),
        ("verilog", VERILOG + "assign y = a;\n", "the file ends"),
        ("verilog", VERILOG + "NAND2 g(y, a, b);\nendmodule", "in:2: .* function of NAND2"),
        ("verilog", VERILOG + "wire [1:0] t;\nassign y = t[2];\nendmodule", r"in:3: .* outside \[1:0\]"),
        ("verilog", VERILOG + "wire [999999999:0] t;\nendmodule", "in:2: .* more than the limit"),
        ("verilog", VERILOG + "assign y = a ? b : 1'bx;\nendmodule", "undefined value"),
        ("verilog", VERILOG + "endmodule\nmodule n; endmodule", "any of m, n .* --top"),
        ("json", '{"format": "threshlogic-network", "version": 2}', "version 2"),
        ("json", JSON + '[{"name": "f", "weights": {"c": 1}, "threshold": 1}]}', "f reads 'c'"),
        ("json", JSON + '[{"name": "f", "weights": {"a": 0.5}, "threshold": 1}]}', "a weight of f"),
        ("json", JSON + '[{"name": "f", "weights": {"a": 1, "a": 2}, "threshold": 1}]}', "'a' twice"),
        ("json", JSON + '[{"name": "f", "weights": {"f": 1}, "threshold": 1}]}', "f may read only"),
        ("json", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusal_names_place_and_cause(form, text, message):
    with pytest.raises(InputError, match=message):
        read(text, form)


def test_options_settle_what_a_file_leaves_open():
    assert read(BLIF + ".conn $undef y\n", "blif", missing="1").table.strings() == {"y": "1111"}
    assert read(BENCH + "y = DFF(a)\n", "bench", init=1).network.delays[0].initial == 1
    assert read(BLIF + ".latch a y 0\n", "blif", init=1).network.delays[0].initial == 0
    both = BLIF + ".conn a y\n.end\n.model n\n.inputs c\n.outputs z\n.conn c z\n.end\n"
    assert (read(both, "blif").inputs, read(both, "blif", top="n").inputs) == (("a", "b"), ("c",))


def test_an_undefined_value_that_makes_no_difference_is_accepted():
    text = VERILOG + "assign y = 1'b1 ? a : 1'bx;\nendmodule"
    assert read(text, "verilog").table.strings() == {"y": "0011"}


def test_aiger_gates_in_any_order_with_constants_and_repeats():
    text = "aag 9 2 0 4 4 1\n8\n2\n18\n12\n14\n7\n3\n18 12 2\n12 8 1\n14 2 3\n6 8 8\nb0 alarm\n"
    assert read(text, "aag").table.strings() == {
        "f0": "0001", "f1": "0011", "f2": "0000", "f3": "1100", "alarm": "1010"
    }  # fmt: skip


def test_spaces_round_an_aiger_name_are_not_part_of_it():
    assert read("aag 1 1 0 1 0 \r\n2 \r\n3 \r\ni0 a b \r\no0 f \r\n", "aag").inputs == ("a b",)


def test_aiger_toggle():
    assert simulate(read("aag 1 0 1 2 0\n2 3 1\n2\n3\n", "aag"), [""] * 3).strings() == {
        "f0": "101",
        "f1": "010",
    }


def test_each_instance_has_its_own_latches():
    text = BLIF + ".subckt d i=a o=t\n.subckt d i=t o=y\n.end\n"
    text += ".model d\n.inputs i\n.outputs o\n.latch i q 0\n.conn q o\n.end\n"
    assert simulate(read(text, "blif"), ["10", "00", "00", "00"]).strings() == {"y": "0010"}


@pytest.mark.parametrize(
    ("cell", "wanted"),
    [("$_SDFFE_PP1P_", "00011111"), ("$_SDFFCE_PP1P_", "00010011"), ("$_SDFFE_NN0N_", "00000100")],
)
def test_priority_of_reset_and_enable(cell, wanted):
    text = f".model m\n.inputs c r e d\n.outputs q\n.subckt {cell} C=c R=r E=e D=d Q=q\n.end\n"
    network = read(text, "blif", init=0).network
    assert "".join(simulate(network, [f"{row:03b}", "000"]).strings()["q"][1] for row in range(8)) == wanted


def test_bench_in_lower_case_with_windows_line_ends():
    text = "\ufeffinput(a)\r\n\r\ninput ( b ) # two\r\noutput(y)\r\ny=xnor(a,b)"
    assert read(text, "bench").table.strings() == {"y": "1001"}


def test_depth_meets_no_recursion_limit():
    count = 5_000
    chain = "".join(f"g{i} = NAND(g{i + 1}, a)\n" for i in range(count))
    assert read(f"INPUT(a)\nINPUT(g{count})\nOUTPUT(g0)\n{chain}", "bench").network.metrics.depth == count
    nested = VERILOG + f"assign y = {'~({' * 2 * count}a ^ b{'})' * 2 * count};\nendmodule"
    assert read(nested, "verilog").table.strings() == {"y": "0110"}
    models = "".join(
        f".model m{i}\n.inputs a\n.outputs y\n.subckt m{i + 1} a=a y=y\n.end\n" for i in range(count)
    )
    last = f".model m{count}\n.inputs a\n.outputs y\n.names a y\n0 1\n.end\n"
    assert read(models + last, "blif").table.strings() == {"y": "10"}
