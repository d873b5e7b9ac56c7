import os

import pytest

from pacproof import parallel

CORES = 16


def version_1(folder, quota):
    return {f"cpu/{folder}/cpu.cfs_quota_us": f"{quota}\n", f"cpu/{folder}/cpu.cfs_period_us": "50000\n"}


DOCKER = "5:cpuset:/other\n4:cpu,cpuacct:/docker/f00\n0::/docker/f00\n"
MACHINES = {
    "a container": ("0::/\n", {"cpu.max": "200000 100000\n"}, 2),
    "a part of a core": ("0::/\n", {"cpu.max": "5000 100000\n"}, 1),
    "between two cores": ("0::/\n", {"cpu.max": "125000 50000\n"}, 3),
    "more than there are": ("0::/\n", {"cpu.max": "6400000 100000\n"}, CORES),
    "no quota": ("0::/\n", {"cpu.max": "max 100000\n"}, CORES),
    "a service": ("0::/a/b:c\n", {"a/cpu.max": "800000 100000", "a/b:c/cpu.max": "300000 100000"}, 3),
    "a quota above": ("0::/a/b\n", {"a/cpu.max": "400000 100000", "a/b/cpu.max": "max 100000"}, 4),
    "a tighter one above": ("0::/a/b\n", {"a/cpu.max": "400000 100000", "a/b/cpu.max": "800000 100000"}, 4),
    "another's quota": ("0::/a\n", {"b/cpu.max": "100000 100000", "a/c/cpu.max": "100000 100000"}, CORES),
    "version 1, in a container": (DOCKER, version_1(".", 100000), 2),
    "version 1, on the host": (DOCKER, version_1(".", -1) | version_1("docker/f00", 150000), 3),
    "version 1, no quota": (DOCKER, version_1(".", -1) | version_1("other", 50000), CORES),
    "an empty file": ("0::/\n", {"cpu.max": ""}, CORES),
    "no period": ("0::/\n", {"cpu.max": "100000 0"}, CORES),
    "an unknown listing": ("nonsense\n", {}, CORES),
    "no control groups": (None, {}, CORES),
}


@pytest.mark.parametrize(("memberships", "files", "cores"), MACHINES.values(), ids=MACHINES)
def test_cores_are_held_to_the_quota(memberships, files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(CORES), raising=False)
    monkeypatch.setattr(parallel, "MEMBERSHIPS", tmp_path / "listing")
    monkeypatch.setattr(parallel, "CGROUPS", tmp_path)
    for name, text in (files | ({"listing": memberships} if memberships else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert parallel.available_cores() == cores
