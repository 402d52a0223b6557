import os
import shutil
import signal

import distributed
import pytest
from kit import ndjson, observation, patient, quantity, records, register, triples

import kddsem
from kddsem.ingest import cluster
from kddsem.readers import batch


def test_a_cluster_builds_the_same_graph_also_when_a_worker_is_killed(store, inbox, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "PART_BYTES", 2000)
    inbox.folder.mkdir()
    store.ingest(inbox.folder)
    twin = kddsem.open(shutil.copytree(store.folder, tmp_path / "twin"))
    inbox("a.xml", records(*(register(quantity(50 + n), mrn=f"X{n}") for n in range(600))))
    inbox("b.ndjson", ndjson(*(observation(n) for n in range(300)), patient()))
    inbox("cut.xml", "<records")
    options = {"n_workers": 2, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options, local_directory=str(tmp_path)) as local, local.get_client() as client:
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(stage, _done, _total):
            if stage == "Mapping" and victims:
                os.kill(victims.pop(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)

        on_cluster = twin.ingest(inbox.folder, scheduler=local.scheduler_address, progress=kill_one)
    assert not victims
    assert on_cluster == store.ingest(inbox.folder, jobs=1)
    assert on_cluster.facts == 900
    assert triples(twin) == triples(store)


def test_an_address_that_is_no_scheduler_is_a_wrong_call(store, inbox, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with pytest.raises(kddsem.UsageError, match="no Dask scheduler"):
        store.ingest(inbox("a.xml", records()), scheduler="nonsense://127.0.0.1")
