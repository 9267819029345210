import itertools
import operator
import random

import pytest

from threshlogic.errors import InputError
from threshlogic.formats.expressions import parse, read


def rows(function, count):
    return "".join(str(int(bool(function(*row)))) for row in itertools.product((0, 1), repeat=count))


def majority(a, b, c):
    return a + b + c >= 2


@pytest.mark.parametrize(
    ("text", "inputs", "function"),
    [
        ("a AND NOT b Or c", "a b c", lambda a, b, c: (a and not b) or c),
        ("a and (b or c)", "a b c", lambda a, b, c: a and (b or c)),
        ("not (a) and b", "a b", lambda a, b: not a and b),
        ("!a && b || c", "a b c", lambda a, b, c: (not a and b) or c),
        ("a nand b", "a b", lambda a, b: not (a and b)),
        ("a ↓ b", "a b", lambda a, b: not (a or b)),
        ("a ~^ b", "a b", operator.eq),
        ("a >> b", "a b", operator.le),
        ("a << b", "a b", operator.ge),
        (r"a /\ b \/ c", "a b c", lambda a, b, c: (a and b) or c),
        ("s ? a : b", "a b s", lambda a, b, s: a if s else b),
        ("a if s else b", "a b s", lambda a, b, s: a if s else b),
        ("a ? b : c ? d : 0", "a b c d", lambda a, b, c, d: b if a else c and d),
        ("assign y = a & 1'b1;", "a", lambda a: a),
        ("x10 & ~x2", "x2 x10", lambda x2, x10: x10 and not x2),
        ("a^b^f", "a b f", lambda a, b, f: a ^ b ^ f),
        ('"door open" & "or"', ["door open", "or"], operator.and_),
        ("A(B + C)'", "A B C", lambda a, b, c: a and not (b or c)),
        ("(A + B)(A' + B')", "A B", operator.xor),
        ("A.B + C", "A B C", lambda a, b, c: (a and b) or c),
        ("x'yz + xy'", "x y z", lambda x, y, z: (not x and y and z) or (x and not y)),
        ("ab' + c", "a b c", lambda a, b, c: (a and not b) or c),
        ("x̄₁x₂ + x₃", "x1 x2 x3", lambda a, b, c: (not a and b) or c),
        ("ĀB + AB̄", "A B", operator.xor),
        ("A1A0' + B", "A0 A1 B", lambda a0, a1, b: (a1 and not a0) or b),
        ("f(A, B, C) = AB + BC + CA", "A B C", majority),
        ("f(Cin, A) = ACin'", "Cin A", lambda c, a: a and not c),
        ("hot' damp + shut", "damp hot shut", lambda d, h, s: (not h and d) or s),
        ("hot + damp", "damp hot", operator.or_),
        ("CLK & ~EN", "CLK EN", operator.gt),
        ("EN*RST + A", "A EN RST", lambda a, e, r: (e and r) or a),
        ("A B # !C", "A B C", lambda a, b, c: (a and b) or not c),
        ("a & b  # carry\n", "a b", operator.and_),
        ("a & b # the carry", "a b", operator.and_),
        ("y = a &\r\n  b // and\r\n  | c", "a b c", lambda a, b, c: (a and b) or c),
        (r"$\bar{A}B + A\overline B$", "A B", operator.xor),
        (r"\overline{x}_1 \land \left( x_{2} \lor \bot \right)", "x_1 x_2", operator.lt),
        (r"\neg \text{hot} \Rightarrow p^{\prime}", "hot p", lambda h, p: h or not p),
        (r"a \[Implies] b", "a b", operator.le),
        ("Unequal(a, b, c)", "a b c", lambda a, b, c: not a == b == c),
        ("OneHot(a, b, c)", "a b c", lambda a, b, c: a + b + c == 1),
        ("atmost(1, a, b, c)", "a b c", lambda a, b, c: a + b + c <= 1),
        ("exactly(2, a, b, c)", "a b c", lambda a, b, c: a + b + c == 2),
        ("maj(a, b, c, d)", "a b c d", lambda *x: sum(x) > 2),
        ("(a + b + c) >= 2", "a b c", majority),
        ("2a + 3(b - c) > 1", "a b c", lambda a, b, c: 2 * a + 3 * (b - c) > 1),
        ("0.1*a + 0.2*b >= 0.3", "a b", operator.and_),
        ("a*b - ~c < -(a | c) + 1", "a b c", lambda a, b, c: a * b - (1 - c) < -(a | c) + 1),
        ("1 <= a + b + c <= 2", "a b c", lambda *x: 1 <= sum(x) <= 2),
        ("a + b >= 2 & c", "a b c", lambda *x: all(x)),
        ("a == 1 & b == 0", "a b", operator.gt),
        ("a == b and c", "a b c", lambda a, b, c: a == b and c),
        ("_n = [a + b >= 2]\nf = [a + b - 2*_n >= 1]", "a b", operator.xor),
        ("[3; 2, 1, 1]", "x1 x2 x3", lambda a, b, c: 2 * a + b + c >= 3),
        ("g(p, q) = [0: 1, -1]", "p q", operator.ge),
        ("0xE8", "x0 x1 x2", majority),
        ("0b0010", "x0 x1", operator.gt),
        ("g(b, a) = 0x2", "b a", operator.gt),
        ("F(A,B,C) = ΠM(0-2, 4)", "A B C", majority),
        (r"F(A,B,C) = \sum m(3,5,6,7)", "A B C", majority),
        ("F(A,B,C) = SUM(3,5..7)", "A B C", majority),
        ("F(A,B) = ∑(1,2)", "A B", operator.xor),
    ],
)
def test_notation(text, inputs, function):
    table = parse(text, {}).table
    assert list(table.inputs) == (inputs.split() if isinstance(inputs, str) else inputs)
    assert list(table.strings().values()) == [rows(function, len(table.inputs))]


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("AB + C", 0, "--inputs"),
        ("ab + bc + ac", 0, "--inputs"),
        ("SEL' A + SEL B", 0, "--inputs"),
        ("Σm(1,2)", 0, "--inputs"),
        ("0110", 0, "0b"),
        ("a & b >> c", 6, "brackets"),
        ("a nand b nand c", 9, "brackets"),
        ("a <-> b <-> c", 8, "brackets"),
        ("a & b == c", 2, "brackets"),
        ("A'B + ACin", 6, "--inputs"),
        ("a & b == 0", 2, "brackets"),
        ("a <- b", 2, "arrow"),
        ("0xG1 | a", 0, "digit"),
        ("f = a; The end", 7, "comment"),
        ("a == b == c", 7, "brackets"),
        ("not a + b >= 1", 0, "brackets"),
        ("p v q", 2, "may be OR"),
        ("hot # damp", 4, "OR or a comment"),
        ("f(a, b, ab, c) = abc", 17, "write the ANDs"),
        ("(a & (b | c)", 0, "never closed"),
        ("a)", 1, "closes nothing"),
        ("(a]", 2, r"expected '\)'"),
        ("a &", 3, "found the end"),
        ("a & | b", 4, "operand before"),
        ("a @ b", 2, "'@'"),
        ("a - b", 2, "comparison"),
        ("a & 2", 4, "comparison"),
        ("(a + b) * c >= 1", 0, "multiply it out"),
        ("mjа(a, b)", 0, "not a known function"),
        ("ite(a, b)", 0, "3 arguments"),
        ("atleast(a, b)", 8, "count"),
        ("a ? b", 5, "rest of"),
        ("a + b = 1", 6, "=="),
        ("f(a) = a & b", 11, "b is not defined"),
        ("f = _t & a", 4, "_t is not defined"),
        ("f = a; f = b", 7, "twice"),
        ("f = g; g = ~f", 0, "loop"),
        ("f(a,b) = Σm(1) + d(1)", 19, "both"),
        ("f(a,b) = Σm(1) + d(2); g = ~f", 28, "don't-cares"),
        ("f(a,b,c) = Σm(1,8)", 16, r"minterm 8 .* 0\.\.7"),
        ("f(a,b) = [2; 1, 1, 1]", 9, "3 weights"),
        ("__import__('os')", 0, "not a known function"),
    ],
)
def test_refusal_points_at_the_place(text, place, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse(text, {})
    assert str(caught.value).splitlines()[1:] == [f"  {text}", f"  {' ' * place}^"]


def test_a_file_error_names_the_line():
    with pytest.raises(InputError, match=r"^k\.eqn:2:2: this line may continue f"):
        read(b"f = A' B\n C + D;", "k.eqn", {})


def test_a_title_above_equations_is_no_expression():
    text = b"Kiln report\nSaved 2024-05-01\n\n```\nMinimized:\nF = A B' ;\n```\n"
    assert read(text, "k.txt", {}).table.strings() == {"F": "0010"}


def test_ports():
    text = "sum = _half ^ c; _half = b ^ a; carry = maj(a, b, c)"
    assert parse(text, {}).outputs == ("sum", "carry")
    chosen = parse(text, {"inputs": ["c", "b", "a", "spare"], "outputs": ["_half"]})
    assert chosen.table.strings() == {"_half": rows(lambda c, b, a, spare: a ^ b, 4)}
    assert parse("a; b", {}).outputs == ("f0", "f1")
    assert parse("AB + C", {"inputs": list("CBA"), "outputs": ["y"]}).table.strings() == {"y": "00011111"}
    assert parse("ΠM(0)·D(1)", {"inputs": ["a", "b"]}).table.strings() == {"f": "0-11"}
    assert not parse("[1; 1, 1]", {}).named


def test_an_abc_file_may_have_any_names():
    text = b"INORDER = a.b 23\n  or;\nOUTORDER = o<0> 23;\n[7] = a.b * !23;\no<0> = [7] + or;\n"
    table = read(text, "x.eqn", {}).table
    assert table.inputs == ("a.b", "23", "or")
    assert table.strings() == {"o<0>": "01011101", "23": "00110011"}


def test_notes_show_what_was_decided():
    assert parse("y = a | b ^ c & ~d", {}).notes == ("read as y = a | (b ^ (c & ~d))",)
    assert parse("not a & b", {}).notes == ("read as (not a) & b",)
    assert parse("A'B", {}).notes[0].endswith("the inputs are A, B")
    assert parse("(a & b) | ~c", {}).notes == parse("2*a + 3b >= 2", {}).notes == ()


@pytest.mark.parametrize("text", ["maj(a,b,c,d,e)", "atleast(2,a,b,~c)", "2*a + b - c >= 2", "a < b + c"])
def test_a_threshold_is_one_neuron(text):
    assert len(parse(text, {}).network.neurons) == 1


BINARY = [  # loosest first
    (["<->", "⇔", "iff"], operator.eq),
    (["->", "→", r"\implies"], operator.le),
    (["|", "or", "∨", "||"], operator.or_),
    (["^", "xor", "⊕"], operator.xor),
    (["&", "AND", "∧", r"\land"], operator.and_),
]
RELATIONS = {">=": operator.ge, "<": operator.lt, "==": operator.eq, "!=": operator.ne, "≤": operator.le}


def random_expression(rng, depth, rank=0):
    """Text with no more brackets than precedence needs, and its function of a row."""
    kind = rng.randrange(8) if depth else 8
    if kind < len(BINARY):
        spellings, operation = BINARY[kind]
        left, f = random_expression(rng, depth - 1, kind + 1)
        right, g = random_expression(rng, depth - 1, kind + (kind == 0))
        text = f"{left} {rng.choice(spellings)} {right}"
        return f"({text})" if kind < rank else text, lambda row: int(operation(f(row), g(row)))
    if kind == 5:
        text, f = random_expression(rng, depth - 1, len(BINARY))
        return rng.choice(["~{}", "¬{}", "({})'", "Not[{}]"]).format(text), lambda row: 1 - f(row)
    if kind in (6, 7):
        terms = [(rng.randint(-3, 3), *random_expression(rng, depth - 1, len(BINARY))) for _ in range(3)]
        relation, bound = rng.choice(list(RELATIONS)), rng.randint(-2, 3)
        text = f"({' + '.join(f'{weight}*{text}' for weight, text, _ in terms)} {relation} {bound})"
        return text, lambda row: int(RELATIONS[relation](sum(w * f(row) for w, _, f in terms), bound))
    at = rng.randrange(4)
    return "abcd"[at], lambda row: row[at]


def test_random_expressions_agree_with_direct_evaluation():
    rng = random.Random(1)
    for _ in range(300):
        text, function = random_expression(rng, rng.randint(1, 4))
        specification = parse(text, {"inputs": list("abcd")})
        expected = {"f": "".join(str(function(row)) for row in itertools.product((0, 1), repeat=4))}
        assert specification.table.strings() == expected, text
        for note in specification.notes:
            if not note.endswith("..."):
                assert (
                    parse(note.removeprefix("read as "), {"inputs": list("abcd")}).table.strings() == expected
                )


def test_depth_and_length_meet_no_recursion_limit():
    deep = 10_000
    assert parse("~(a ^ " * deep + "b" + ")" * deep, {}).table.strings() == {"f": "0101"}
    assert parse("(a + " * deep + "b" + ")" * deep + f" > {deep}", {}).table.strings() == {"f": "0001"}
    assert parse(" -> ".join(["a"] * deep + ["b"]), {}).table.strings() == {"f": "1101"}
    with pytest.raises(InputError, match="nest 100,000 deep"):
        parse("(" * 100_001, {})


def test_mutations_give_a_result_or_our_error():
    seeds = [
        "G(w,x,y) = Σm(1,3-4) + d(5); h = [2; 1, -1, 1.5]",
        r"\overline{A \cdot B}C̅ + x_{1}' ⊕ \bar{x}_2 \text{on}",
        "INORDER = a b;\nOUTORDER = f;\n_t = a ? b : 0x8;\nf = atleast(1, _t, 2*a - b >= 1) # c",
        'Nand[a, "b c"] && (a if b else 1) -> not x[0] <=> f',
    ]
    rng, results = random.Random(2), 0
    for _ in range(3000):
        text = list(rng.choice(seeds))
        for _ in range(rng.randint(1, 3)):
            at, donor = rng.randrange(len(text)), rng.choice(seeds)
            start = rng.randrange(len(donor))
            text[at : at + rng.randint(0, 3)] = donor[start : start + rng.randint(0, 4)]
        try:
            results += bool(parse("".join(text), {}).outputs)
        except InputError:
            continue
    assert results > 100
