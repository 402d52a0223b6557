import pytest
from query import oracle, sample_store


@pytest.fixture(scope="session")
def db():
    with sample_store.build() as connection:
        connection.execute("CREATE TEMP TABLE chosen AS SELECT unnest([2, 4])::BIGINT AS register")
        yield connection


@pytest.fixture(scope="session")
def graph(db):
    return oracle.load(db)
