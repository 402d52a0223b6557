"""Works out which assertion stands under which: by nesting, and by the keys of parents and members."""

from kddsem.resolve.keys import each_key
from kddsem.store.database import Connection

#: Each side of a reference by key, within one register. The nearest holders of the key are meant.
_BY_KEY = """
    SELECT w.id AS wanting, o.id AS offering, o.is_branch
    FROM (SELECT id, register, file, bundle, site, {key} FROM stated) w
    JOIN keyed o USING (register, key)
    WHERE w.id <> o.id AND (o.site = w.site OR length(key) >= 36)
    QUALIFY rank() OVER (
        PARTITION BY w.id, key ORDER BY (o.bundle = w.bundle) IS NOT TRUE, o.file <> w.file, o.site <> w.site
    ) = 1"""


def build_tree(db: Connection) -> None:
    """From the view `stated`, make `above`: each assertion with each one above it, and whether that is its parent."""
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE keyed AS
            SELECT id, register, file, bundle, site, is_branch, {each_key("keys")}
            FROM stated WHERE keys IS NOT NULL;
        CREATE OR REPLACE TEMP TABLE edge AS
            SELECT id AS child, parent FROM stated WHERE parent IS NOT NULL
            UNION ALL SELECT wanting, offering FROM ({_BY_KEY.format(key=each_key("parent_keys"))}) WHERE is_branch
            UNION ALL SELECT offering, wanting FROM ({_BY_KEY.format(key=each_key("member_keys"))});
        CREATE OR REPLACE TEMP TABLE ancestor AS
            WITH RECURSIVE upper AS (FROM edge WHERE child IN (SELECT parent FROM edge)),
            closure AS (FROM upper UNION SELECT c.child, u.parent FROM closure c JOIN upper u ON u.child = c.parent)
            FROM closure;
        CREATE OR REPLACE TEMP VIEW above AS
            SELECT child, parent, true AS direct FROM edge
            UNION ALL SELECT e.child, a.parent, false FROM edge e JOIN ancestor a ON a.child = e.parent""")
