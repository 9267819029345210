"""Every spelling of every operator."""

from __future__ import annotations

_SPELLINGS = {
    # "times", "plus" and "minus" are arithmetic inside a comparison; elsewhere the first two are AND and OR.
    ("OPERATOR", "times"): r"* . · ⋅ ∙ • × ∗ \cdot \times \ast \bullet",
    ("OPERATOR", "plus"): "+",
    ("OPERATOR", "minus"): "- − –",
    ("OPERATOR", "and"): r"& && ∧ ⋀ ∩ /\ and \land \wedge \cap \&",
    ("OPERATOR", "or"): r"| || ∨ ⋁ ∪ \/ or \lor \vee \cup",
    ("OPERATOR", "xor"): r"^ ⊕ ⨁ ⊻ xor \oplus \veebar",
    ("OPERATOR", "nand"): r"~& ↑ ⊼ nand \uparrow \barwedge",
    ("OPERATOR", "nor"): r"~| ↓ ⊽ nor \downarrow",
    ("OPERATOR", "xnor"): r"~^ ⊙ xnor \odot",
    ("OPERATOR", "implies"): r"-> --> => ==> >> → ⇒ ⟶ ⟹ ⊃ implies \to \implies \rightarrow "
    "\\longrightarrow \\supset \uf523",
    ("OPERATOR", "implied"): r"<< ← ⇐ ⟵ ⟸ \gets \impliedby \leftarrow \longleftarrow",
    ("OPERATOR", "iff"): r"<-> <--> <=> <==> ↔ ⇔ ⟷ ⟺ ≡ ⧦ iff \iff \equiv \leftrightarrow "
    r"\longleftrightarrow \[equivalent]",
    ("OPERATOR", ">="): r">= ≥ ⩾ \ge \geq \geqslant",
    ("OPERATOR", "<="): r"<= ≤ ⩽ \le \leq \leqslant",
    ("OPERATOR", ">"): r"> \gt",
    ("OPERATOR", "<"): r"< \lt",
    ("OPERATOR", "=="): "==",
    ("OPERATOR", "!="): r"!= ≠ \ne \neq",
    ("PREFIX", "not"): r"~ ! ¬ ∼ ˜ ￢ not \neg \lnot \sim",
    ("PREFIX", "bar"): r"\overline \bar",
    ("PRIME", "not"): r"' ’ ‘ ′ ´ ` ^\prime ^{\prime} ^{'}",
    ("NUMBER", "0"): r"false ⊥ \bot 1'b0 1'h0",
    ("NUMBER", "1"): r"true ⊤ \top 1'b1 1'h1",
    ("OPEN", ")"): "(",
    ("OPEN", "]"): "[",
    ("OPEN", "}"): r"{ \{",
    ("CLOSE", ")"): ")",
    ("CLOSE", "]"): "]",
    ("CLOSE", "}"): r"} \}",
    ("QUERY", "?"): "?",
    ("QUERY", "if"): "if",
    ("COLON", "?"): ":",
    ("COLON", "if"): "else",
    ("COMMA", ","): ",",
    ("ASSIGN", "="): "= := &=",
    ("END", ";"): ";",
    ("NEWLINE", ""): "\\\\",
    ("SPACE", ""): r"$ \( \) \[ \] \, \; \: \! \quad \qquad \left \right \big \bigl \bigr \displaystyle",
}
SYMBOLS = {spelling: meaning for meaning, spellings in _SPELLINGS.items() for spelling in spellings.split()}
"""The type and the value of a token, by its spelling in lower case."""

COMPARISONS = frozenset({">=", "<=", ">", "<", "==", "!="})
ARITHMETIC = frozenset({"times", "plus", "minus"})

FUNCTIONS = {
    **{name: name for name in ("not", "and", "or", "xor", "nand", "nor", "xnor", "implies", "ite", "maj")},
    **{name: name for name in ("iff", "unequal", "atleast", "atmost", "exactly", "onehot", "onehot0")},
    "if": "ite",
    "equal": "iff",
    "equivalent": "iff",
    "majority": "maj",
    "parity": "xor",
    "nhot": "exactly",
    "at_least": "atleast",
    "at_most": "atmost",
    "boole": "or",
}
"""The operation of a call, by its name in lower case."""
