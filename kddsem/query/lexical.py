"""SQL that writes a value as text, in the canonical forms that pyoxigraph prints."""

from kddsem.model.namespaces import XSD
from kddsem.query.sql import NULL, first, quote, when
from kddsem.query.tree import Const
from kddsem.query.values import DURATION, NODE, SCALE, TEXT, Value, is_resource, node_text

_ESCAPES = {code: f"\\u{code:04X}" for code in (*range(32), 0x7F, 0xFFFE, 0xFFFF)} | {
    ord(character): "\\" + letter for character, letter in zip('\b\t\n\f\r"\\', 'btnfr"\\', strict=True)
}


def _double(sql: str) -> str:
    """The shortest digits that read back as the same number, never with an exponent."""
    text = f"{sql}::VARCHAR"
    digits, power = "replace(p[2], '.', '')", "p[3]::INTEGER"
    small, large = f"'0.' || repeat('0', -{power} - 1) || {digits}", f"rpad({digits}, {power} + 1, '0')"
    parts = f"string_split(regexp_replace({text}, '^(-?)(.*)e', '\\1 \\2 '), ' ')"
    return (
        f"CASE WHEN abs({sql}) >= 1e-4 AND abs({sql}) < 1e16 OR {sql} = 0 THEN rtrim(rtrim({text}, '0'), '.')"
        f" WHEN isnan({sql}) THEN 'NaN' WHEN isinf({sql}) THEN upper({text})"
        f" ELSE list_transform([{parts}], lambda p: p[1] || {when(f'{power} < 0', small, large)})[1] END"
    )


def _fixed_point(sql: str, places: int) -> str:
    """A whole number that is not negative, with the point moved left."""
    unit = 10**places
    return f"({sql} // {unit}) || rtrim(rtrim('.' || lpad(({sql} % {unit})::VARCHAR, {places}, '0'), '0'), '.')"


def _duration(sql: str) -> str:
    size = f"abs({sql})"
    days, hours, minutes = (
        when(f"{count} > 0", f"({count}) || '{letter}'")
        for count, letter in (
            (f"{size} // 86400000000", "D"),
            (f"{size} // 3600000000 % 24", "H"),
            (f"{size} // 60000000 % 60", "M"),
        )
    )
    seconds = when(f"{size} % 60000000 > 0 OR {sql} = 0", f"{_fixed_point(f'({size} % 60000000)', 6)} || 'S'")
    clock = f"concat({days}, 'T', {hours}, {minutes}, {seconds})"
    return f"(CASE WHEN {sql} < 0 THEN '-P' WHEN {sql} >= 0 THEN 'P' END || rtrim({clock}, 'T'))"


def form(kind: str, sql: str) -> str:
    """The lexical form of a literal of one kind, or the text of an IRI."""
    if kind.startswith(NODE):
        return node_text(kind, sql)
    if kind == "double":
        return _double(sql)
    if kind == "decimal":
        sign = when(f"{sql} < 0", "'-'", "''")
        return f"({sign} || {_fixed_point(f'abs({sql})', len(str(SCALE)) - 1)})"
    if kind == "dateTime":
        return f"(replace({sql}::VARCHAR, ' ', 'T') || 'Z')"
    if kind == DURATION:
        return _duration(sql)
    if kind == TEXT:
        literal = f"""json_extract_string(regexp_extract({sql}, '^".*"'), '$')"""
        resource = when(f"{sql}[1] = '<' AND {sql}[2] <> '<'", f"{sql}[2:-2]", sql)
        return when(f"""{sql}[1] = '"'""", literal, resource)
    return f"{sql}::VARCHAR" if kind in ("integer", "boolean", "date") else sql


def text(value: Value) -> str:
    return first(form(kind, sql) for kind, sql in value.kinds.items())


def json_string(sql: str) -> str:
    return f"to_json({sql})::VARCHAR"


def _ntriples(kind: str, sql: str) -> str:
    if kind == TEXT:
        return sql
    if is_resource(kind):
        return f"('<' || {form(kind, sql)} || '>')"
    if kind != "string":
        return f"""('"' || {form(kind, sql)} || {quote(f'"^^<{XSD}{kind}>')})"""
    escaped = json_string(sql)
    for code in (0x7F, 0xFFFE, 0xFFFF):
        escaped = f"replace({escaped}, chr({code}), {quote(_ESCAPES[code])})"
    return escaped


def ntriples(value: Value) -> str:
    written = first(_ntriples(kind, sql) for kind, sql in value.kinds.items())
    return "NULL::VARCHAR" if written == NULL else written


def written(term: Const) -> str:
    """A constant in N-Triples, as it was written."""
    if not term.datatype:
        return f"<{term.text}>"
    suffix = f"@{term.language}" if term.language else "" if term.datatype == XSD + "string" else f"^^<{term.datatype}>"
    return f'"{term.text.translate(_ESCAPES)}"{suffix}'
