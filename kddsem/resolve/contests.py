"""Picks out the assertions that may repeat or correct one another, and has them settled."""

from itertools import groupby
from operator import itemgetter

from kddsem.resolve.corrections import settle
from kddsem.resolve.repeats import Claim
from kddsem.store.database import Connection
from kddsem.store.rows import scalar, stage, stream

#: A record that its list states again under the same keys is a repeat after all, and so is what it holds.
_RESTATED = """
    CREATE OR REPLACE TEMP TABLE restated AS
    WITH RECURSIVE again AS (
        SELECT id, row_number() OVER (PARTITION BY register, file, bundle, list, keys, class ORDER BY id) AS turn
        FROM stated WHERE keys IS NOT NULL QUALIFY turn > 1
        UNION ALL SELECT s.id, a.turn FROM again a JOIN stated s ON s.parent = a.id WHERE s.keys IS NULL
    ) FROM again;
    CREATE OR REPLACE TEMP VIEW listed AS
        SELECT *, hash(file, bundle, list, turn) AS list_id FROM stated LEFT JOIN restated USING (id);
    CREATE OR REPLACE TEMP TABLE contested AS
        SELECT register, is_branch, topic FROM listed
        WHERE register IN (
            SELECT register FROM listed GROUP BY register HAVING min(list_id) <> max(list_id) OR count(source_id) > 1
        )
        GROUP BY ALL HAVING min(list_id) <> max(list_id) OR count(source_id) > count(DISTINCT source_id)"""

_CLAIMS = """
    SELECT dense_rank() OVER (ORDER BY s.register, s.is_branch, s.topic) AS contest,
        s.id, s.list_id, s.path, s.file_version, s.class, s.non_fact, epoch_us(s.time), s.time_precision,
        s.date - DATE '1970-01-01', s.elapsed, s.specimen, c.conditions,
        coalesce(s.issuer, 'site ' || s.site) || ' ' || s.source_id, s.version, epoch_us(s.issued), s.edition, s.status,
        s.number * coalesce(u.factor, 1) + coalesce(u.shift, 0), s.half_digit * coalesce(u.factor, 1),
        coalesce(u.unit, s.source_unit), s.comparator, s.answers, s.dose,
        CASE s.class WHEN 'Text' THEN s.text WHEN 'Category' THEN lower(s.answer_label)
            WHEN 'TimeSeries' THEN concat_ws(' ', s.sample_digest, s.rate, s.scale, s.baseline) END
    FROM listed s
    SEMI JOIN contested USING (register, is_branch, topic)
    LEFT JOIN conversion u ON u.code IS NOT DISTINCT FROM s.code AND u.written IS NOT DISTINCT FROM s.source_unit
    LEFT JOIN (
        SELECT a.child AS id, string_agg(DISTINCT p.topic, ' ' ORDER BY p.topic) AS conditions
        FROM above a JOIN stated p ON p.id = a.parent WHERE p.class = 'Condition' GROUP BY a.child
    ) c ON c.id = s.id
    ORDER BY contest"""


def settle_contests(db: Connection) -> None:
    """Make `settled`, with a row for each assertion of `stated` that is repeated or superseded."""
    db.execute(_RESTATED)
    rows = stream(db, _CLAIMS) if scalar(db, "SELECT count(*) FROM contested") else ()
    contests = ([Claim._make(row[1:]) for row in group] for _, group in groupby(rows, itemgetter(0)))
    outcome = [row for claims in contests for row in settle(claims)]
    stage(db, "settled", "id BIGINT, leader BIGINT, rank INTEGER, outranked BOOLEAN, superseded BOOLEAN", outcome)
