"""Verilog's meaning, against a simulator, and behavioural Verilog."""

import random

import pytest
from netlist_helpers import all_rows, outside, read

from threshlogic.api.simulate import simulate
from threshlogic.errors import InputError
from threshlogic.formats.verilog.modules import read_structure
from threshlogic.formats.verilog.tokens import NotStructuralError

ATOMS = ["a", "b", "c", "a[1]", "a[2:1]", "b[0]", "1'b1", "2'd2", "4'hA", "6'o 1_7"]
BINARY = ["&", "|", "^", "~^", "&&", "||", "==", "!=", "<", "<=", ">", ">=", "+", "* 3'd2 >", "+ 2 >="]
HEADER = "module m(input [2:0] a, input [0:1] b, input c, output [4:0] y);"


def expression(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice(ATOMS)
    p, q, r = (expression(rng, depth - 1) for _ in range(3))
    binary, unary = (
        f"{p} {rng.choice(BINARY)} {q}",
        rng.choice(["~", "~", "!", "&", "|", "^", "~&", "~|", "~^"]),
    )
    if " 2 >=" in p + q:  # an unsized number may not stand in a concatenation
        return binary
    return rng.choice(
        [binary, binary, f"({binary})", f"({unary}({p}))", f"{p} ? {q} : {r}", f"{{{p}, {{2{{{q}}}}}}}"]
    )


def test_random_expressions_mean_what_they_do_in_iverilog(tmp_path):
    rng, cases = random.Random(0), {}
    while len(cases) < 300:
        text = expression(rng, 3)
        try:
            network = read_structure(f"{HEADER} assign y = {text}; endmodule", "in", {}).network
        except NotStructuralError:
            continue
        cases[text] = ["".join(map(str, row[::-1])) for row in network.evaluate_batch(all_rows(6))]
    wires = "".join(f"wire [4:0] y{at} = {text};\n" for at, text in enumerate(cases))
    shows = "".join(f'$display("%b", y{at});\n' for at in range(len(cases)))
    (tmp_path / "bench.v").write_text(
        f"module bench; reg [2:0] a; reg [0:1] b; reg c; integer i;\n{wires}"
        f"initial for (i = 0; i < 64; i = i + 1) begin {{a[0], a[1], a[2], b[1], b[0], c}} = i; #1;\n{shows}"
        "end endmodule\n"
    )
    outside("iverilog", "-o", "bench", "bench.v", cwd=tmp_path)
    shown = outside("vvp", "bench", cwd=tmp_path).split()
    for at, (text, ours) in enumerate(cases.items()):
        assert ours == shown[at :: len(cases)], text


def test_hierarchy_by_name_and_by_position():
    text = """
    module top(a, y); input [2:0] a; output [1:0] y; wire s, c1, c2; supply0 low;
      half first(a[1:0], s, c1), second(.c(c2), .s(y[0]), .i({a[2], s}));
      or #1 (y[1], c1, c2, low);
    endmodule
    module half(input [1:0] i, output s, c); assign {c, s} = {&i, ^i}; endmodule
    """
    assert read_structure(text, "in", {}).table.strings() == {"y[0]": "01101001", "y[1]": "00010111"}


def test_behavioural_arithmetic_with_parameters():
    text = """
    module add #(parameter N = 1) (input [N-1:0] a, b, output [N:0] s); assign s = a + b; endmodule
    module top(input [1:0] a, b, output [2:0] s); add #(2) adder(a, b, s); endmodule
    """
    sums = [a + b for a in (0, 2, 1, 3) for b in (0, 2, 1, 3)]
    wanted = {f"s[{bit}]": "".join(str(total >> bit & 1) for total in sums) for bit in range(3)}
    assert read(text, "verilog").table.strings() == wanted


def test_a_full_case_is_defined_and_an_overflowing_sum_wraps():
    text = """module m(input a, b, output reg y, output z); assign z = a + b >= 1'b1;
    always @* case ({a, b}) 0: y = 1; 1: y = a; 2: y = b; 3: if (a) y = b; else y = 0; endcase endmodule"""
    assert read(text, "verilog").table.strings() == {"y": "1001", "z": "0110"}


def test_behavioural_counter():
    text = """module m(input clk, en, output reg [1:0] q = 1);
    always @(posedge clk) if (en) q <= q + 1; endmodule"""
    assert simulate(read(text, "verilog"), list("10111")).strings() == {"q[0]": "10010", "q[1]": "01110"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("\nassign y = a +;", "in:2: syntax error"),
        ("wire t; assign y = a - t;", r"m\.t is used but has no driver"),
        (
            "reg q = 0; always @(posedge a or posedge b) if (b) q <= 0; else q <= ~q; assign y = q;",
            "asynchronous",
        ),
        ("reg q; always @* if (a) q = b; assign y = q;", "level-sensitive"),
        ("reg q; always @* if (a) q = b; else q = 1'bx; assign y = q;", "undefined"),
        ("bufif1 (y, a, b);", "undefined"),
        ("assign y = -a; endmodule module n(input a, output y); assign y = a;", "--top"),
    ],
)
def test_behavioural_refusals(body, message):
    with pytest.raises(InputError, match=message):
        read(f"module m(input a, b, output y); {body} endmodule", "verilog")


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setattr("threshlogic.extras.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"in:2: .*pip install .*\[verilog\]"):
        read("module m(input a, output y);\nassign y = -a; endmodule", "verilog")
