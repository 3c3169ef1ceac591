import pytest
from support import LUCA, output, records

from luca_world import curriculum, load
from luca_world.trl import environment


def test_the_tables_hold_the_records_own_values(db, tmp_path):
    output(
        LUCA, "run", "--db", db, "--agent=heuristic", "--tier=easy,hard", "--mode=healthy", "--seeds=0,9007199254740991"
    )
    stored = {record["id"]: record for record in records(db)}
    episodes = load(db)
    assert {row.id: (row.seed, row.earned) for row in episodes.itertuples()} == {
        id: (record["seed"], record["scores"]["earned"]) for id, record in stored.items()
    }
    assert len(load(db, "experiments")) == sum(record["measures"]["experiments"] for record in stored.values())
    assert load(db, tier=["hard"], seeds=range(5), min_score=0, agent=None)[["tier", "seed"]].values.tolist() == [
        ["hard", 0]
    ]

    export = tmp_path / "my results.jsonl"
    export.write_text(output(LUCA, "export", "--db", db), encoding="utf-8")
    assert sorted(load(export).id) == sorted(stored)
    for wrong, message in [({"table": "rows"}, "experiments"), ({"teir": "easy"}, "teir"), ({"tier": []}, "empty")]:
        with pytest.raises(ValueError, match=message):
            load(db, **wrong)
    with pytest.raises(ValueError, match=r"absent\.db"):
        load(tmp_path / "absent.db")


def test_a_trainer_plays_each_level_of_the_curriculum_from_its_rows(server):
    levels = server.request("GET", "/v1/curriculum")["levels"]
    rows = curriculum(seeds_per_level=2)
    assert [row["level"] for row in rows[::2]] == [level["name"] for level in levels] != []
    assert len({row["seed"] for row in rows}) == len(rows)
    assert all(row.keys() == rows[0].keys() for row in rows)

    envs = {world: environment(world, server=server)() for world in {row["environment"] for row in rows}}
    for row, level in zip(rows[::2], levels):
        expected = server.briefing(level["world"], **level["settings"] or {})
        assert envs[row["environment"]].reset(**row) == expected["prompt"]
        assert envs[row["environment"]].episode.settings == expected["settings"]
    with pytest.raises(ValueError, match="a factory for each"):
        envs["organism"].reset(**curriculum("circuit", server=server)[0])
    with pytest.raises(ValueError, match=levels[0]["name"]):
        curriculum(levels=["no-such-level"], server=server)
