"""A seeded generator of queries. Nearly all have one right answer, and most have some rows."""

import random

#: For each sort of node, the paths that leave it and the sort of term that they reach.
EDGES = {
    "register": {
        "kdd:sex": "string",
        "kdd:birthDate": "date",
        "kdd:identifier": "string",
        "kdd:hasDatum": "datum",
        "kdd:hasMeasurement": "measurement",
        "kdd:alias": "register",
        "kdd:alias?": "register",
        "^kdd:register": "datum",
        "kdd:hasMeasurement+": "measurement",
        "(kdd:hasMeasurement|kdd:hasCondition)*/kdd:hasDatum": "datum",
        "^kdd:about/kdd:statedCode": "iri",
    },
    "measurement": {
        "kdd:code": "iri",
        "kdd:time": "time",
        "kdd:label": "string",
        "kdd:register": "register",
        "kdd:hasDatum": "datum",
        "kdd:hasMeasurement*": "measurement",
        "kdd:hasCondition": "measurement",
        "^kdd:measurement": "datum",
        "(^kdd:hasMeasurement)+": "measurement",
        "a": "class",
    },
    "datum": {
        "kdd:value": "number",
        "kdd:sourceValue": "number",
        "kdd:low": "number",
        "kdd:sampleCount": "number",
        "kdd:unit": "string",
        "kdd:label": "string",
        "kdd:code": "iri",
        "kdd:coding": "iri",
        "kdd:answer": "string",
        "kdd:time": "time",
        "kdd:endTime": "time",
        "kdd:date": "date",
        "kdd:flagged": "boolean",
        "kdd:register": "register",
        "kdd:measurement": "measurement",
        "kdd:origin/kdd:line": "number",
        "kdd:register/kdd:sex": "string",
        "(kdd:value|kdd:low)": "number",
        "(kdd:unit|kdd:code|kdd:missing)": "iri",
        "!(kdd:origin|rdf:type|kdd:label)": "any",
        "a": "class",
        "a/rdfs:subClassOf*": "class",
    },
    "class": {"rdfs:subClassOf": "class", "rdfs:subClassOf*": "class", "rdfs:label": "string", "kdd:hasCode": "iri"},
}
CLASSES = {
    "register": ["kdd:Register"],
    "measurement": ["kdd:Measurement", "kdd:Condition"],
    "datum": ["kdd:Datum", "kdd:Quantity", "kdd:Category", "kdd:Diagnosis", "concept:Creatinine", "concept:Kidney"],
}
CONSTANTS = {
    "number": ["0", "1", "2", "-1", "3", "20", "1.5", "1.0", "1.25e0", "0e0", "2.5e0", "-2.5e0"],
    "string": ['""', '"female"', '"mg/dL"', '"creat"', '"e"', '"P1"', '"12"', '"it\'s"', '"ß"'],
    "time": [f'"2020-01-02T08:30:00{zone}"^^xsd:dateTime' for zone in ("Z", ".5Z")],
    "date": ['"2020-01-02"^^xsd:date', '"1960-01-01"^^xsd:date', '"1980"^^xsd:gYear', '"1975-06"^^xsd:gYearMonth'],
    "boolean": ["true", "false"],
    "iri": ["loinc:2160-0", "loinc:3094-0", "sct:4405", "xsd:double", "xsd:string", "xsd:date"],
    "class": ["kdd:Datum", "kdd:Quantity", "concept:Kidney", "concept:Creatinine", "concept:Missing"],
    "duration": [f'"{span}"^^xsd:dayTimeDuration' for span in ("P1D", "PT30H", "-PT1.5S")],
    **{sort: [f"<urn:kddsem:{sort}:{n:016x}>" for n in (1, 2, 13, 24, 901)] for sort in CLASSES},
}
#: For each sort, expressions that give it. A name in braces stands for an expression of that sort.
FORMS = {
    "boolean": """({number} < {number}); ({number} >= {number}); ({number} = {number}); ({number} != {number});
        ({string} = {string}); ({string} > {string}); ({time} <= {time}); ({date} < {date}); ({date} = {date});
        ({any} = {any}); ({any} != {any}); ({any} <= {any}); ({iri} = {iri}); ({duration} < {duration});
        ({time} > "2020-01-01T20:00:00"^^xsd:dateTime); ({time} = "2020-01-02T10:30:00+02:00"^^xsd:dateTime);
        ({duration} >= "P1D"^^xsd:duration); ({boolean} && {boolean}); ({boolean} || {boolean}); (!{boolean});
        (!{any}); BOUND({variable}); (!BOUND({variable})); isIRI({any}); isLiteral({any}); isNumeric({any});
        isBlank({any}); sameTerm({variable}, {any}); ({iri} IN ({iri}, {iri})); ({number} NOT IN ({number}, {any}));
        CONTAINS({string}, {string}); STRSTARTS({string}, {string}); STRENDS({string}, {string});
        REGEX({string}, "^cre|l$", "i"); REGEX({string}, "^\\\\w+\\\\s[^a-z]"); REGEX({string}, "^-?\\\\d{{1,2}}$");
        xsd:boolean({any}); {exists}; {exists}; {exists}; (NOT {exists}); (NOT {exists}); (NOT {exists})""",
    "number": """({number} + {number}); ({number} - {number}); ({number} * 2); ({number} * 1.5e0); ({number} / 4);
        ({number} / 0); (1e0 * {number} / {number}); (-({number})); ABS({number}); ROUND({number}); CEIL({number});
        FLOOR({number}); STRLEN({string}); YEAR({date}); MONTH({date}); DAY({time}); HOURS({time}); MINUTES({time});
        SECONDS({time}); xsd:integer({any}); xsd:double({any}); IF({boolean}, {number}, {number});
        COALESCE({number}, {number}); (STRLEN({string}) / STRLEN({string})); (100.0 * YEAR({time}) / 7)""",
    "string": """STR({any}); STR({number}); UCASE({string}); LCASE({string}); CONCAT({string}, "-", {string});
        SUBSTR({string}, {number}); SUBSTR({string}, {number}, 2); STRBEFORE({string}, {string}); LANG({any});
        STRAFTER({string}, {string}); REPLACE({string}, "([aeiou])", "<$1>"); ENCODE_FOR_URI({string}); TZ({any});
        MD5({string}); xsd:string({any}); COALESCE({string}, "none")""",
    "time": """({time} - {duration}); ({time} - "P1M"^^xsd:yearMonthDuration); COALESCE({time}, {time})""",
    "date": """({date} - {duration}); ({date} - "-P1Y2D"^^xsd:duration); IF({boolean}, {date}, {date})""",
    "duration": "({time} - {time}); ({date} - {date}); ({duration} + {duration}); TIMEZONE({time})",
    "iri": "DATATYPE({any})",
    "any": "COALESCE({any}, {any}); IF({any}, {any}, {any})",
}


class Generator:
    """`scope` maps each variable in sight to the sort of term that it is likely to hold."""

    def __init__(self, seed, edges=EDGES, constants=CONSTANTS):
        self.rng, self.count, self.edges, self.constants = random.Random(seed), 0, edges, constants

    def chance(self, share):
        return self.rng.random() < share

    def variable(self, scope, sort):
        self.count += 1
        scope[f"?v{self.count}"] = sort
        return f"?v{self.count}"

    def of_sort(self, scope, *sorts):
        return [name for name, sort in scope.items() if sort in sorts]

    def expression(self, scope, sort, depth=2):
        rng = self.rng
        if sort == "variable":
            return rng.choice([*scope] or ["?never"])
        if sort == "exists":
            return "EXISTS " + self.group(dict(scope), 0 if self.chance(0.7) else 1)
        if sort == "any" and self.chance(0.9):
            sort = rng.choice([*scope.values(), *self.constants])
        if depth and sort in FORMS and self.chance(0.95 if depth == 2 else 0.4):
            head, *rest = rng.choice(FORMS[sort].split(";")).strip().replace("{{", "\0").replace("}}", "\1").split("{")
            for inner, _, after in (part.partition("}") for part in rest):
                head += self.expression(scope, inner, depth - 1) + after
            return head.replace("\0", "{").replace("\1", "}")
        if sort == "duration":  # pyoxigraph adds a duration to a time only when the operands fall in one order
            return rng.choice(self.constants[sort])
        names = [*scope] if self.chance(0.05) else self.of_sort(scope, sort, "any")
        return rng.choice(names if names and self.chance(0.75) else self.constants.get(sort, ["1"]))

    def triple(self, scope):
        rng, nodes = self.rng, self.of_sort(scope, *self.edges)
        subject = rng.choice(nodes) if nodes else self.variable(scope, rng.choice(["datum", "datum", *self.edges]))
        sort = scope[subject]
        if sort in CLASSES and self.chance(0.15):
            return f"{subject} {rng.choice(['a', 'a', 'a/rdfs:subClassOf*'])} {rng.choice(CLASSES[sort])} ."
        path, reached = rng.choice([*self.edges[sort].items()])
        if self.chance(0.04):
            path, reached = self.variable(scope, "iri"), "any"
        if self.chance(0.03):
            subject = rng.choice(self.constants[sort])
        known = self.of_sort(scope, reached)
        if self.chance(0.1) and path[0] != "!":
            return f"{subject} {path} {rng.choice(known or self.constants.get(reached, ['1']))} ."
        return f"{subject} {path} {self.variable(scope, reached)} ."

    def values(self, scope):
        names = [self.variable(scope, self.rng.choice([*self.constants]))]
        names += self.rng.sample([*scope][:-1], min(len(scope) - 1, self.rng.randrange(2)))

        def cell(name):
            return "UNDEF" if self.chance(0.2) else self.rng.choice(self.constants.get(scope[name], ["1"]))

        rows = " ".join(f"({' '.join(map(cell, names))})" for _ in range(self.rng.choice([1, 2, 3])))
        return f"VALUES ({' '.join(names)}) {{ {rows} }}"

    def element(self, scope, depth):
        kind = self.rng.choice(["OPTIONAL"] * 3 + ["UNION", "MINUS", "BIND", "BIND", "VALUES", "SELECT", "GROUP"])
        if kind == "OPTIONAL":
            return f"OPTIONAL {self.group(scope, depth)}"
        if kind == "MINUS":
            return f"MINUS {self.group(dict(scope), depth)}"
        if kind == "UNION":
            other, start = dict(scope), self.count
            left, end = self.group(scope, depth), self.count
            self.count = start if self.chance(0.5) else end  # the same names on both sides, perhaps for other sorts
            right = self.group(other, depth)
            self.count = max(self.count, end)
            scope.update(other)
            return f"{left} UNION {right}"
        if kind == "BIND":
            sort = self.rng.choice([*FORMS])
            return f"BIND({self.expression(scope, sort)} AS {self.variable(scope, sort)})"
        if kind == "SELECT":
            text, selected = self.select({name: scope[name] for name in self.of_sort(scope, *self.edges)[:1]}, depth)
            scope.update(selected)
            return f"{{ {text} }}"
        return self.values(scope) if kind == "VALUES" else self.group(scope, depth)

    def group(self, scope, depth):
        parts = [self.triple(scope) for _ in range(self.rng.choice([1, 1, 2, 3] if depth else [1, 1, 1, 2]))]
        for _ in range(self.rng.choice([0, 1, 1, 2]) if depth else 0):
            parts.insert(0 if self.chance(0.05) else len(parts), self.element(scope, depth - 1))
            if self.chance(0.2):
                parts.append(self.triple(scope))
        if self.chance(0.3):
            parts.append(f"FILTER({self.expression(scope, 'boolean')})")
        return f"{{ {' '.join(parts)} }}"

    def aggregate(self, scope, outermost):
        """Only the outermost SELECT adds or joins, as what follows could magnify the freedom in doing so."""
        free = [("SUM", "number"), ("AVG", "number"), ("MIN", "number"), ("MAX", "any"), ("GROUP_CONCAT", "string")]
        name, sort = self.rng.choice([("COUNT", "any"), ("MIN", "time"), ("MAX", "string"), *free * outermost])
        names = self.of_sort(scope, sort)
        argument = self.expression(scope, sort, 1) if outermost else self.rng.choice(names or ["*"])
        if name == "COUNT":  # pyoxigraph does not skip an expression that fails, as it should
            argument = self.rng.choice([*scope])
        name, argument = ("COUNT", "*") if argument == "*" or self.chance(0.15) else (name, argument)
        return f"{name}({'DISTINCT ' * self.chance(0.25)}{argument})", "number" if name == "COUNT" else sort

    def select(self, scope, depth, outermost=False):
        where, rng, after = self.group(scope, depth), self.rng, ""
        grouped = self.chance(0.35)
        names = rng.sample([*scope], min(len(scope), rng.choice([0, 1, 1, 2] if grouped else [1, 2, 3, 9])))
        selected, head = {name: scope[name] for name in names}, list(names)
        if grouped:
            keys = list(names)
            if self.chance(0.2):
                head.append(self.variable(selected, "any"))
                keys.append(f"(COALESCE({self.expression(scope, 'any')}) AS {head[-1]})")
            for _ in range(rng.choice([1, 2])):
                call, sort = self.aggregate(scope, outermost)
                head.append(f"({call} AS {self.variable(selected, sort)})")
            after = f" GROUP BY {' '.join(keys)}" * bool(keys) + " HAVING (COUNT(*) > 1)" * self.chance(0.2)
        elif self.chance(0.5):
            sort = rng.choice([*FORMS])
            head.append(f"({self.expression(scope, sort)} AS {self.variable(selected, sort)})")
        plain = not {"any", "number"} & set(selected.values())
        if "GROUP_CONCAT" not in " ".join(head) and (plain or outermost) and self.chance(0.25):
            order = sorted(selected, key=lambda name: selected[name] in ("any", "number"))
            after += " ORDER BY " + " ".join(rng.choice(["{}", "DESC({})"]).format(name) for name in order)
            after += rng.choice(["", " LIMIT 5", " LIMIT 7 OFFSET 2"])
        return f"SELECT {'DISTINCT ' * self.chance(0.2)}{' '.join(head)} {where}{after}", selected

    def query(self):
        scope, form = {}, self.rng.random()
        if form < 0.75:
            return self.select(scope, self.rng.choice([1, 1, 2]), outermost=True)[0]
        where = self.group(scope, 1)
        a, b, c = (self.rng.choice([*scope]) for _ in range(3))
        if form < 0.88:
            return f"SELECT * {where}"
        construct = f"CONSTRUCT {{ {a} kdd:to {b}, 1.50 . {c} {b} {a} }} {where}"
        return self.rng.choice([f"ASK {where}", construct, f"DESCRIBE {a} {where}"])
